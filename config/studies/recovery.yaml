# Recovery and power on the paper's design, for `relatum manual findings`. Everyone here is simulated.
seed: 0
alignment:
  datasets:
    design: # parameters from the whole of the searched ranges
      simulate: &templates {participants: 40, models: [random]} # only their trial sequences are used
      recovery: {participants: 40}
      power: {models: [regression, memory], replicates: 1000}
    attentive: # parameters from the ranges of the default simulated cohort
      simulate: *templates
      recovery:
        participants: 40
        parameters:
          classifier: &attentive {learning_rate: [0.016, 0.064], temperature: [0.2, 0.4], alpha: [0.85, 1]}
          regression: *attentive
          aligner: *attentive
      power: {models: [aligner]}
