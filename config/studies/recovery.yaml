# Recovery and power on the paper's design, for docs/findings.md. Everyone here is simulated.
seed: 0
alignment:
  datasets:
    design:
      simulate: {participants: 40, models: [random]} # only their trial sequences are used
      recovery: {participants: 40}
      power: {models: [regression, memory]}
