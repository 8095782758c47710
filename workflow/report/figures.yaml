# Every figure: the module whose function of that name draws it, the files that it reads from its
# experiment's or data set's folder, and the words that go with it in the reports.
adaptation:
  example_pairs:
    module: task
    inputs: []
    title: Example pairs
    caption: >-
      Two pairs for each predictive feature. It grows from left to right, and the other four
      features are the same within a pair. The paper's Figure 1.
  accuracy:
    module: learning
    inputs: [networks.csv]
    title: Accuracy at the end of each phase
    caption: >-
      The share of new pairs put in the right order, with 95% intervals over networks. The dashed
      line is chance. In the form of the paper's Figure 2b.
  course:
    module: learning
    inputs: [course.csv]
    title: The course of learning
    caption: >-
      Test accuracy after every batch, with 95% intervals over networks. The dashed line is
      chance, and a dotted line is a change of rule. In the form of the paper's Figures 2a and 3b.
  traces:
    module: learning
    inputs: [course.csv]
    title: Single networks
    caption: >-
      The representation's difference ΔZ and the expectation θ, for the first network that settled
      at each fixed point (dashed). In the form of the paper's Figures 2c, 2d and 3c.
  learning_time:
    module: learning
    inputs: [learning_times.csv]
    title: Learning time
    caption: >-
      Pairs from the start of each phase until the criterion is first passed, with 95% intervals
      over the networks that passed it.
  pathways:
    module: pathways
    inputs: [pathways.csv, thresholds.csv]
    title: Expectation or representation?
    caption: >-
      The fraction of networks that adapted by changing the sign of their expectation θ, and not of
      their representation. Bars are 95% Wilson intervals. A solid curve is the least-squares
      logistic; dots join the points where there is none. In the form of the paper's Figure 4.
  pathway_map:
    module: pathways
    inputs: [pathways.csv]
    title: Pathways over the grid
    caption: >-
      The fraction of networks that changed the sign of θ, in each cell. In the form of the paper's
      Figure 5.
  thresholds:
    module: pathways
    inputs: [thresholds.csv]
    title: How the threshold moves
    caption: >-
      The least-squares threshold between the two pathways, with its 95% interval. In the form of
      the paper's Figure 6.
  phase_planes:
    module: simplified
    inputs: [trajectories.csv]
    title: A small and a large reversal in the one-weight model
    caption: >-
      Arrows give the direction of flow. After a small reversal θ changes sign, and after a large
      one ΔZ does. The paper's Figure 7.
  two_rule_planes:
    module: simplified
    inputs: [trajectories.csv]
    title: A switch from α₁ to −α₂
    caption: >-
      The second rule sets the flow, and the ratio of the two rules sets the start. The paper's
      Figure 8.
  phase_diagram:
    module: simplified
    inputs: [phase_diagram.csv]
    title: Phase diagram of the one-weight model
    caption: >-
      Which variable crosses zero first after a switch from α₁ to −α₂. The solid curve is the
      boundary that the closed form gives for λ = 0.
alignment:
  learning_curves:
    module: behaviour
    inputs: [about.json, block_means.csv]
    title: Learning by block
    caption: >-
      Means with 95% intervals over the participants who were kept. Distances are scaled by the
      widest axis, and dashed lines are chance. In the form of the paper's Figure 5.
  entropy:
    module: behaviour
    inputs: [about.json, participants.csv]
    title: Response entropy and the exclusion cut
    caption: >-
      Someone who keeps to a few responses has low entropy. The dashed line is the lowest entropy
      that was kept. In the form of the paper's Figure D.9.
  best_models:
    module: selection
    inputs: [about.json, best_models.csv, selection.csv]
    title: Best model by AIC
    caption: >-
      Left, how many participants each model fits best. Right, by how much their best model beats
      guessing. In the form of the paper's Figure 6.
  selection:
    module: selection
    inputs: [about.json, selection.csv]
    title: Selection beyond counts
    caption: >-
      The share of participants that each model wins by AIC and by BIC, its mean Akaike weight, and
      its protected exceedance probability, which is the chance that it is the commonest model.
  luck:
    module: selection
    inputs: [about.json, fits.csv, selection.csv]
    title: The luck in a fit
    caption: >-
      A fit reports the best of many noisy evaluations. Left, how much worse the same parameters do
      on fresh weights. Right, the winners by AIC before and after that correction.
  predictive_checks:
    module: behaviour
    inputs: [about.json, block_means.csv, participants.csv, predictions.csv]
    title: Do the fitted models behave like the participants?
    caption: >-
      Each model's expected performance on fresh weights at each participant's fitted parameters,
      drawn over the data (black). Bands are 95% intervals over participants.
  model_recovery:
    module: planning
    inputs: [recovery/confusion.csv]
    title: Model recovery
    caption: >-
      Left, how often each model wins by AIC on each generating model's simulated participants.
      Right, the inverse, which is how often a winner was the generating model.
  parameter_recovery:
    module: planning
    inputs: [recovery/parameters.csv, recovery/correlations.csv]
    title: Parameter recovery
    caption: >-
      True against recovered values where the generating model is refitted, with Spearman's rank
      correlation.
  power:
    module: planning
    inputs: [power/power.csv]
    title: Power
    caption: >-
      The share of simulated experiments with a significant result, with 95% Wilson intervals. The
      dashed lines are the tests' level and 80%.
  mappings:
    module: stimuli
    inputs: []
    title: Who lives where
    caption: >-
      One participant's monsters in their houses for each cell of the design. Orange frames are
      the new houses of the generalisation trial. In the form of the paper's Figures 3 and B.8.
  maps:
    module: stimuli
    inputs: []
    title: The plain and the rotated map
    caption: >-
      Orange houses appear only on the generalisation trial. In the form of the paper's Figure B.7.
  distribution_loss:
    module: stimuli
    inputs: []
    title: The aligner's distribution loss
    caption: >-
      Mapped monsters (crosses) over the density of the mixture on the houses, for an illustrative
      good and bad mapping. In the form of the paper's Figure F.11.
