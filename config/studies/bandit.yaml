# A two-armed bandit in the browser, whose better arm changes halfway.
# Copy this file and bandit.csv into a folder, and see `relatum manual task-table`.
datasets:
  bandit:
    collect:
      participants: 32
      task: bandit.csv
      title: Collecting points
      shuffle: [sides]
      keys: [f, j]
      deadline: 3000
      timings: {feedback: 1000}
    models: [random, win_stay, delta]
    extras: [power]
    power: {models: [delta], sample_sizes: [8, 16, 32]}
