# People and networks on the order task: see `relatum manual order-task`.
# The task's design is relatum's own, and has not been piloted.
seed: 0
adaptation:
  datasets:
    people: # take it with `relatum serve people`
      collect: {participants: 120}
      design: {alpha: [0.2, 0.35, 0.5, 0.8]}
      extras: [power]
    rehearsal: # the whole analysis, with networks in the place of people
      simulate: {participants: 200}
