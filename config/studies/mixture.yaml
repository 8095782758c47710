# The shares of four equally common models, for `relatum manual findings`. Everyone here is simulated.
seed: 0
alignment:
  datasets:
    mixture:
      simulate: {participants: 160, models: [classifier, regression, aligner, random]}
      between: []
      evidence: {draws: 1024}
      extras: [evidence]
