# The quick demo that `make run` runs. It keeps the papers' images, steps and 150 evaluations, and
# uses fewer networks and people. docs/config.md lists every key.
seed: 0

adaptation:
  example_pairs: true # Figure 1
  simplified_model: {} # Figures 7 and 8, and the phase diagram
  experiments:
    learning: # Figures 2a, 2c and 2d
      schedule: [0.5]
      networks: 6
      course: true
    course: # Figure 3
      schedule: [alpha, -alpha]
      grid: {alpha: [0.2, 0.8]}
      networks: 4
      course: true
    reversal: # Figure 4; its first phase is Figure 2b
      schedule: [alpha, -alpha]
      grid: {alpha: [0.1, 0.18, 0.26, 0.34, 0.42, 0.5, 0.65, 0.8, 1.0]}
      networks: 12
  shard_size: 12

alignment:
  datasets:
    simulated: # not real people
      simulate: {participants: 16}
      models: [classifier, regression, aligner, random, memory]
      extras: [stimuli, evidence]
