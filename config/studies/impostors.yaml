# The impostor test of the paper's own selection, for `relatum manual findings`. Impostors are simulated.
seed: 0
alignment:
  datasets:
    paper: &published
      fits: https://raw.githubusercontent.com/kaarinaaho/learning_alignment/605f730834b7ef2d57b01eb519a10bf60c93f7bc/data/models/paper_results/fitted_model_hyperparams.csv
      sha256: ff9479f4ffa7829a88e72e577e53dcff29361c1b6eb161a29b3828900123ec85
    authors_code:
      <<: *published
      variant: authors_code
