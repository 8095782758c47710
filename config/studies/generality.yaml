# Do the two pathways survive another optimiser or network? `relatum manual findings` has the answer.
# It needs the `backbone` extra, or --sdm conda.
seed: 0
adaptation:
  shard_size: 30
  experiments:
    momentum:
      schedule: &reversal [alpha, -alpha]
      grid:
        alpha: &rules [0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0]
        learning_rate: [0.0004, 0.004] # the paper's step once velocity has built up, and its rate
      optimiser: momentum
      networks: 30
    adam:
      schedule: *reversal
      grid:
        alpha: *rules
        learning_rate: [0.001, 0.004] # torch's default, and the paper's
      optimiser: adam
      networks: 30
    adam_slowed:
      schedule: *reversal
      grid: {alpha: *rules, rate_ratio: [0.01, 0.1]}
      optimiser: adam
      learning_rate: 0.001
      networks: 15
    mlp:
      schedule: *reversal
      grid: {alpha: *rules}
      encoder: mlp
      networks: 20
    resnet:
      schedule: *reversal
      grid: {alpha: *rules}
      encoder: resnet18
      networks: 20
