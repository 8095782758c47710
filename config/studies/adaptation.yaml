# Two runs behind docs/findings.md that the paper does not have. About ten minutes of one core.
seed: 0
adaptation:
  shard_size: 50
  experiments:
    searched: # Figure 4's threshold, by a search
      schedule: [alpha, -alpha]
      grid: {alpha: [0.106157894737, 1]}
      search: {precision: 0.02}
    rate_ratio:
      schedule: [alpha, -alpha]
      grid: {alpha: [0.1, 1], rate_ratio: [0.5, 1, 2]}
      search: {precision: 0.04, most_networks: 250}
