# The first paper's other figures at a small scale, two questions that it did not ask, and the further
# checks of the second paper's models. The people are simulated.
seed: 0

adaptation:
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

alignment:
  datasets:
    checked:
      simulate: {participants: 12}
      models: [classifier, regression, aligner, random, memory]
      extras: [stimuli, evidence, impostors, power]
      impostors: {rivals: [elimination], participants: 2}
      power: {sample_sizes: [16, 32, 64], replicates: 40}
