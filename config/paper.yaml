# Both studies at their published scale. `relatum run -n --configfile config/paper.yaml` prints the
# cost. To run a part, add for example: --config 'adaptation={run: [reversal]}' 'alignment={run: []}'
seed: 0

adaptation:
  example_pairs: true # Figure 1
  simplified_model: {} # Figures 7 and 8, and the phase diagram
  experiments: # color and number give Figures S1 to S4
    learning: # Figures 2a, 2c and 2d
      features: &all [size, color, number]
      schedule: [0.5]
      networks: 100
      course: true
    course: # Figure 3
      features: *all
      schedule: [alpha, -alpha]
      grid: {alpha: [0.2, 0.8]}
      networks: 100
      course: true
    reversal: # Figure 4; its first phase is Figure 2b
      features: *all
      schedule: [alpha, -alpha]
      grid:
        alpha: &figure_4 {start: 0.106157894737, stop: 1, count: 18}
      networks: 100
    two_rules: # Figure 5 from runs of its own. The paper takes it from the next
      schedule: [alpha_1, -alpha_2]
      grid:
        alpha_1: &sweep {start: 0.1, stop: 1, count: 18}
        alpha_2: {start: 0.1, stop: 1, count: 9}
      networks: 50
    intermediate: # Figures 5 and 6
      schedule: [alpha, beta, -alpha]
      grid:
        alpha: *sweep
        beta: &betas [-1, -0.8875, -0.775, -0.6625, -0.55, -0.4375, -0.325, -0.2125, -0.1,
                      0.1, 0.2125, 0.325, 0.4375, 0.55, 0.6625, 0.775, 0.8875, 1]
      networks: 50
    intermediate_search: # Figure 6 for the other features, with a seventh of the networks
      title: An intermediate rule, for color and number
      features: [color, number]
      schedule: [alpha, beta, -alpha]
      grid: {alpha: [0.1, 1], beta: *betas}
      search: {precision: 0.05, most_networks: 200}
    learning_time: # from the paper's first version
      features: *all
      schedule: [alpha, -alpha]
      grid: {alpha: *figure_4}
      networks: 50
      stop_at_criterion: true

alignment:
  run: [simulated] # the other two need the network; add them to run them
  datasets:
    simulated: # not real people, but as many as the paper had
      simulate: {participants: 493}
      extras: [stimuli]
    real: # the authors' raw logs
      osf: 95md4 # as the paper cites it. The authors' README has them at v8adf: to use that, add
      # view_only: KEY, from the link at https://github.com/kaarinaaho/learning_alignment
    published_fits:
      fits: https://raw.githubusercontent.com/kaarinaaho/learning_alignment/605f730834b7ef2d57b01eb519a10bf60c93f7bc/data/models/paper_results/fitted_model_hyperparams.csv
      sha256: ff9479f4ffa7829a88e72e577e53dcff29361c1b6eb161a29b3828900123ec85
