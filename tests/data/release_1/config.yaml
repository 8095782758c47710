# Everyone here is simulated. Rates are gentle, so that other machines round to the same values.
seed: 3
adaptation:
  shard_size: 2
  experiments:
    sweep:
      features: [size, color, number]
      schedule: [alpha, -alpha]
      grid: {alpha: [0.25, 0.75]}
      networks: 3
      pairs: 4
      steps: 3
      test_pairs: 4
    course:
      schedule: [0.8, {rule: 0, pairs: 2}, -0.8]
      networks: 2
      pairs: 6
      steps: 4
      test_pairs: 4
      rate_ratio: 2
      lambda: 1
      stop_at_criterion: true
alignment:
  custom_models:
    fading: {file: models/fading.py, options: {floor: 0.05}}
  datasets:
    own:
      trials: trials.csv
      simulated: true
      between: [alignment]
      exclusions: {age_from: 90, entropy_fraction: 0.1, test_cell_sizes: true} # then the default
      models: [classifier, regression, aligner, random, memory, fading]
      evaluations: 22
      fresh_evaluations: 2
      ranges: &gentle
        classifier: &rate {learning_rate: [0.001, 0.004]}
        regression: *rate
        aligner: *rate
    cohort:
      simulate:
        participants: 3
        models: [regression, fading]
        parameters: {regression: *rate}
      design: {blocks: 2}
      variant: authors_code
      models: [regression, fading]
      evaluations: 3
      fresh_evaluations: 2
      ranges: *gentle
      recovery: {participants: 2}
      power: {models: [fading], sample_sizes: [8], replicates: 2}
