# Everyone here is simulated. Settings whose defaults may change are spelled out.
seed: 5
adaptation:
  shard_size: 2
  experiments:
    sweep: &sweep
      schedule: [alpha, -alpha]
      grid: {alpha: [0.25, 0.75]}
      networks: 3
      pairs: 4
      steps: 3
      test_pairs: 4
    searched: # It ends with its first round, whose places depend on no fitted curve.
      <<: *sweep
      search: {precision: 0.01, most_networks: 18}
alignment:
  custom_models:
    noisy: models/noisy.py
  datasets:
    own:
      trials: trials.csv
      simulated: true
      between: []
      models: [regression, memory, noisy]
      ranges: {regression: {learning_rate: [0.001, 0.004]}}
      evaluations: 22
      fresh_evaluations: 2
      evidence: {draws: 32}
      exclusions: {entropy_fraction: 0, age_from: null, completeness: 0.5}
    pilot:
      collect: {participants: 8}
      design: {blocks: 2, observation_rounds: 1, items: 3}
      models: [random]
      evaluations: 3
      fresh_evaluations: 2
      exclusions: {entropy_fraction: 0, age_from: null, completeness: 0.5}
