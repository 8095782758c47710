# The runs behind docs/findings.md for study 1. About one core-hour.
seed: 0
adaptation:
  shard_size: 25
  experiments:
    reversal: # Figure 4 at full scale
      schedule: [alpha, -alpha]
      grid:
        alpha: {start: 0.106157894737, stop: 1, count: 18}
      networks: 100
    intermediate: # 16 of the 324 cells of Figure 6
      schedule: [alpha, beta, -alpha]
      grid:
        alpha: [0.1, 0.205882, 0.417647, 0.629412]
        beta: [-0.775, -0.2125, 0.1, 0.775]
      networks: 50
    rate_ratio:
      schedule: [alpha, -alpha]
      grid:
        alpha: [0.1, 0.152941, 0.205882, 0.258824, 0.311765, 0.417647, 0.523529, 0.629412, 0.735294, 0.894118]
        rate_ratio: [0.5, 1, 2]
      networks: 25
    learning_time:
      schedule: [alpha, -alpha]
      grid:
        alpha: {start: 0.106157894737, stop: 1, count: 18}
      networks: 25
      stop_at_criterion: true
