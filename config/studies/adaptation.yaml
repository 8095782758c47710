# Figure 4's threshold by a search, which `relatum manual thresholds` describes. A few minutes of one core.
seed: 0
adaptation:
  experiments:
    searched:
      schedule: [alpha, -alpha]
      grid: {alpha: [0.106157894737, 1]}
      search: {precision: 0.02}
