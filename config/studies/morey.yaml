# 81 people who learnt to number 12 line lengths. `relatum manual findings` says where the file comes from.
seed: 0
alignment:
  datasets:
    morey:
      trials: morey/trials.csv
      between: [group]
      exclusions: &papers_rule {entropy_fraction: 0.1} # to put the paper's method to another task
      models: [classifier, regression, aligner, random, memory]
    wider: # the same people, with the rivals, and with sharper and slower networks allowed
      trials: morey/trials.csv
      between: [group]
      exclusions: *papers_rule
      models: [classifier, regression, aligner, random, memory, exemplar, elimination, replay]
      ranges:
        classifier: &wider {temperature: [0.01, 1.5, log], learning_rate: [0.00001, 0.3, log]}
        regression: *wider
        aligner: *wider
        replay: *wider
