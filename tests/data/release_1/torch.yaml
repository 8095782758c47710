# The torch engines. Everyone here is simulated.
seed: 3
adaptation:
  engine: torch
  experiments:
    dense: {schedule: [0.5, -0.5], networks: 1, pairs: 2, steps: 2, test_pairs: 2}
alignment:
  engine: torch
  datasets:
    dense:
      simulate: {participants: 1, models: [memory]}
      design: {items: 3, blocks: 1}
      models: [classifier, regression, aligner]
      evaluations: 1
      fresh_evaluations: 2
      ranges:
        classifier: &rate {learning_rate: 0.004}
        regression: *rate
        aligner: *rate
