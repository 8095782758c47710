# The quick demo that `make run` runs: each paper's main result, and a task like one of your own.
# It keeps the papers' images, steps and search, with fewer networks and people. Nobody in it is real.
seed: 0

adaptation: # Barak and Loewenstein: networks learn a rule, which is then reversed
  example_pairs: true # a picture of the task, as in their Figure 1
  experiments:
    reversal: # their Figure 4
      schedule: [alpha, -alpha]
      grid: {alpha: [0.1, 0.18, 0.26, 0.34, 0.42, 0.5, 0.65, 0.8, 1.0]}
      networks: 12 # for each alpha, the size of the rule

alignment: # Aho, Roads and Love: people learn where monsters live
  datasets:
    simulated:
      simulate: {participants: 16, models: [aligner]} # they learn as the paper says people do
      models: [classifier, regression, aligner, random]

datasets: # a study of your own
  bandit: # two options pay at different rates, and the better one changes halfway
    title: "A task of your own: choosing between two slot machines"
    collect: {participants: 24, task: config/studies/bandit.csv}
    simulate: {participants: 24, models: [delta]} # they stand in until real people have taken it
    models: [random, win_stay, delta]
