# 81 people who learnt to number 12 line lengths. docs/findings.md says where the file comes from.
seed: 0
alignment:
  datasets:
    morey:
      trials: morey/trials.csv
      between: [group]
      models: [classifier, regression, aligner, random, memory]
