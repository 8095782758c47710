# relatum run --profile slurm. `relatum manual cluster` says what to change for your cluster.
# Memory and run times are in the rules, and each retry doubles them.
executor: slurm
jobs: 100
retries: 2
keep-going: true
latency-wait: 60
slurm-status-command: squeue # sacct needs an accounting database

# Short jobs go in groups, which the workflow fills up to the config's `submission_hours`.
# With one core a group runs its members in turn.
cores: 1
groups:
  generate_stimuli: training
  train_shard: training
  train_and_keep: training
  fit_network: network_fits
  fit_model: other_fits
  weigh_network: network_evidence
  weigh_model: other_evidence
  draw_figure: figures

# default-resources:
#   slurm_account: my_account
#   slurm_partition: cpu
# set-resources: # with `device: cuda`. The rules ask for the GPU themselves.
#   generate_stimuli: {slurm_partition: gpu} # in a group with train_shard
#   train_shard: {slurm_partition: gpu}
#   train_and_keep: {slurm_partition: gpu}
#   time_encoder: {slurm_partition: gpu}
#   embed_pool: {slurm_partition: gpu}
#   weigh_network: {slurm_partition: gpu}
