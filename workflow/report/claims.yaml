# The papers' checkable claims. `measure` (with `of`) names the method of the study's Evidence
# class that gives this run's value and interval. The criteria are fixed here, before any run:
#
#   interval      the published value's own interval. A gap that both sampling errors together
#                 cannot explain at the 1% level `differs`.
#   above, below  our interval must lie on that side. Wholly on the other side, it `differs`.
#   precision     our interval must be no wider than ± this, or agreement would be no evidence.
#
# Whatever neither differs nor meets every criterion has `too few runs to tell`. "Archive" values
# are computed from the authors' archived results.
adaptation:
  threshold_size:
    claim: For size, reversals below α = 0.34 are resolved by expectation, larger ones by representation
    source: Figure 4
    quantity: the threshold
    measure: threshold
    of: {feature: size}
    published: 0.34
    interval: [0.32, 0.36]
    precision: 0.06
  threshold_color:
    claim: The threshold is much the same for color
    source: Supplement and archive
    quantity: the threshold
    measure: threshold
    of: {feature: color}
    published: 0.346
    interval: [0.335, 0.357]
    precision: 0.06
  threshold_number:
    claim: The threshold is much the same for number
    source: Supplement and archive
    quantity: the threshold
    measure: threshold
    of: {feature: number}
    published: 0.337
    interval: [0.314, 0.360]
    precision: 0.06
  small_reversals:
    claim: After a small reversal most networks change their expectation
    source: Figure 4 and archive
    quantity: the relational fraction for α up to 0.22
    measure: fraction_relational
    of: {smallest: 0.1, largest: 0.22}
    published: 0.97
    above: 0.5
  large_reversals:
    claim: After a large reversal most networks change their representation
    source: Figure 4 and archive
    quantity: the relational fraction for α from 0.6
    measure: fraction_relational
    of: {smallest: 0.6, largest: 1}
    published: 0.025
    below: 0.5
  two_pathways:
    claim: Nearly every network takes one of the two pathways
    source: Figure 4, with 3 of 1,800 excluded
    quantity: the excluded fraction
    measure: fraction_excluded
    published: 0.0017
    interval: [0.0006, 0.0049]
    precision: 0.02
  first_learning:
    claim: Networks learn a rule of any size from 0.1 to 1
    source: Figure 2b and archive
    quantity: mean accuracy after 160 pairs, over six or more rules
    measure: accuracy_after_learning
    published: 0.993
    above: 0.9
  fast_learning:
    claim: The rule α = 0.5 is learnt within 40 pairs
    source: Figure 2a and archive
    quantity: accuracy after 40 pairs
    measure: early_accuracy
    published: 0.987
    above: 0.9
  fixed_points:
    claim: Under the rule α = 0.5 the expectation settles near ±r/√2
    source: Figures 2c and 2d
    quantity: mean |θ| after first learning
    measure: settled_expectation
    published: 0.224
    above: 0.2
    below: 0.25
  reversal_is_slower:
    claim: A reversal is learnt more slowly than the first rule
    source: Figure 3
    quantity: extra pairs to pass 80%, at α = 0.2 and 0.8
    measure: reversal_delay
    above: 0
  small_reversal_is_slower:
    claim: A small reversal is learnt more slowly than a large one
    source: Figure 3
    quantity: extra pairs to pass 80%, at α = 0.2 over 0.8
    measure: small_reversal_delay
    above: 0
  two_rules:
    claim: After a switch from α₁ to −α₂ the boundary lies at α₁α₂ = 0.34²
    source: Figure 5
    quantity: the threshold of √(α₁α₂)
    measure: two_rule_threshold
    published: 0.34
    interval: [0.32, 0.36]
    precision: 0.06
  intermediate_step:
    claim: A larger intermediate rule β favours a change of representation
    source: Figure 6
    quantity: the relational fraction for |β| up to 0.25, less that from 0.6
    measure: intermediate_effect
    above: 0
  simplified_boundary:
    claim: In the one-weight model θ changes sign when α₁α₂ < 1
    source: Equation 12 and the phase diagram
    quantity: the share of the diagram that this rule predicts
    measure: phase_diagram_agreement
    published: 0.96
    above: 0.9

# Intervals of η²ₚ are 90%, from the published F and df. The others are 95%.
alignment:
  alignment_accuracy:
    claim: Aligned participants are more accurate
    source: ANOVA, Table E.2
    quantity: η²ₚ, negative if the misaligned do better
    measure: alignment_effect
    of: {score: accuracy}
    published: 0.016
    interval: [0.0023, 0.0404]
    above: 0
  alignment_distance_error:
    claim: Aligned participants make smaller errors of distance
    source: ANOVA, Table E.3
    quantity: η²ₚ, negative if the misaligned do better
    measure: alignment_effect
    of: {score: distance_error}
    published: 0.034
    interval: [0.0115, 0.0661]
    above: 0
  block_accuracy:
    claim: Accuracy changes over blocks
    source: ANOVA, Table E.2
    quantity: η²ₚ
    measure: effect_size
    of: {score: accuracy, effect: block}
    published: 0.235
    interval: [0.2038, 0.2638]
    above: 0
  block_distance_error:
    claim: Distance error changes over blocks
    source: ANOVA, Table E.3
    quantity: η²ₚ
    measure: effect_size
    of: {score: distance_error, effect: block}
    published: 0.213
    interval: [0.1816, 0.2407]
    above: 0
  rotation_accuracy:
    claim: Rotating the map makes no difference to accuracy
    source: ANOVA, Table E.2
    quantity: η²ₚ
    measure: effect_size
    of: {score: accuracy, effect: rotation}
    published: 0.001
    interval: [0, 0.0113]
    precision: 0.015
  generalisation_aligned:
    claim: Aligned participants place a new monster better than chance
    source: Table E.6, 131 of 222
    quantity: the share correct
    measure: generalisation
    of: {condition: aligned}
    published: 0.590
    interval: [0.5244, 0.6527]
    above: 0.5
  generalisation_misaligned:
    claim: Misaligned participants place it at chance
    source: Table E.6, 111 of 221
    quantity: the share correct
    measure: generalisation
    of: {condition: misaligned}
    published: 0.502
    interval: [0.4369, 0.5676]
    precision: 0.1
  entropy_accuracy:
    claim: Response entropy goes with final accuracy
    source: Appendix D
    quantity: Pearson's r
    measure: entropy_correlation
    published: 0.748
    interval: [0.7063, 0.7845]
    above: 0
  aligner_wins_aligned:
    claim: The aligner is the best model for most aligned participants
    source: Model selection, Figure 6, 187 of 222
    quantity: its share of wins by AIC among the paper's four models
    measure: aligner_share
    of: {condition: aligned}
    published: 0.842
    interval: [0.7886, 0.8844]
    above: 0.5
  aligner_wins_misaligned:
    claim: The aligner also wins more than its share of misaligned participants
    source: Model selection, Figure 6, 120 of 221
    quantity: its share of wins by AIC among the paper's four models
    measure: aligner_share
    of: {condition: misaligned}
    published: 0.543
    interval: [0.4771, 0.6074]
    above: 0.25
  aligner_gain:
    claim: Where the aligner wins, it beats guessing by more in the aligned condition
    source: Model selection, Figure 6
    quantity: the difference in mean AIC gain
    measure: aligner_gain
    above: 0
