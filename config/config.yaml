# The quick demo that `make run` runs. It keeps the papers' images, steps and 150 evaluations, and
# uses fewer networks and people. docs/config.md lists every key.
seed: 0

adaptation:
  example_pairs: true # Figure 1
  simplified_model: {} # Figures 7 and 8, and the phase diagram
  experiments:
    reversal: # Figure 4; its first phase is Figure 2b
      schedule: [alpha, -alpha]
      grid: {alpha: [0.1, 0.18, 0.26, 0.34, 0.42, 0.5, 0.65, 0.8, 1.0]}
      networks: 12
    learning: # Figures 2a, 2c and 2d
      schedule: [0.5]
      networks: 6
      course: true
    course: # Figure 3
      schedule: [alpha, -alpha]
      grid: {alpha: [0.2, 0.8]}
      networks: 4
      course: true
    # Two questions that the paper did not ask.
    rates:
      title: A slower and a faster encoder
      schedule: [alpha, -alpha]
      grid: {alpha: [0.1, 1], rate_ratio: [0.5, 1.5]}
      search: {precision: 0.15} # places the networks where they tell most
    gradual:
      title: An abrupt and a gradual reversal
      schedule: [0.6]
      conditions:
        abrupt: [-0.6]
        gradual: [{to: -0.6}, -0.6]
      networks: 12
      keep_weights: true
  shard_size: 12

alignment:
  datasets:
    simulated: # not real people
      simulate: {participants: 12}
      models: [classifier, regression, aligner, random, memory]
      extras: [stimuli, evidence, impostors, power]
      impostors: {rivals: [elimination], participants: 2}
      power: {sample_sizes: [16, 32, 64], replicates: 40}
