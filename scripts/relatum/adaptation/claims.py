"""The first paper's checkable claims. "Archive" values come from the authors' archived results."""

from pathlib import Path

from relatum.adaptation.config import Reported
from relatum.adaptation.measures import Measures
from relatum.report.scorecard import Claim, Judged, Remedy, judge_all

LEARNING, COURSE, REVERSAL, TWO_RULES, INTERMEDIATE, SIMPLIFIED = (
    Remedy(
        f"{lacking} at the paper's settings", entry, "switches" if "model" in entry else "networks"
    )
    for entry, lacking in {
        "learning": "no experiment followed the learning of the rule 0.5",
        "course": "no experiment followed reversals of 0.2 and 0.8 pair by pair",
        "reversal": "no experiment reversed the rules and the feature that the claim is about",
        "two_rules": "no experiment switched between two sizes of rule",
        "intermediate": "no experiment had small and large intermediate rules",
        "simplified_model": "the one-weight model was not solved",
    }.items()
)
CLAIMS: list[Claim[Measures]] = [
    Claim(
        id="threshold_size",
        claim="For size, networks change their expectation below α = 0.34, and their "
        "representation above it",
        source="Figure 4",
        quantity="the threshold",
        measure=lambda run: run.threshold("size"),
        as_published=lambda run: run.threshold("size", least_squares=True),
        remedy=REVERSAL,
        published=0.34,
        interval=(0.32, 0.36),
        precision=0.06,
    ),
    Claim(
        id="threshold_color",
        claim="The threshold is much the same for color",
        source="Supplement and archive",
        quantity="the threshold",
        measure=lambda run: run.threshold("color"),
        as_published=lambda run: run.threshold("color", least_squares=True),
        remedy=REVERSAL,
        published=0.346,
        interval=(0.335, 0.357),
        precision=0.06,
    ),
    Claim(
        id="threshold_number",
        claim="The threshold is much the same for number",
        source="Supplement and archive",
        quantity="the threshold",
        measure=lambda run: run.threshold("number"),
        as_published=lambda run: run.threshold("number", least_squares=True),
        remedy=REVERSAL,
        published=0.337,
        interval=(0.314, 0.36),
        precision=0.06,
    ),
    Claim(
        id="small_reversals",
        claim="After a small reversal most networks change their expectation",
        source="Figure 4 and archive",
        quantity="the proportion that do so, for α up to 0.22",
        measure=lambda run: run.fraction_relational(0.1, 0.22),
        remedy=REVERSAL,
        published=0.97,
        above=0.5,
    ),
    Claim(
        id="large_reversals",
        claim="After a large reversal most networks change their representation",
        source="Figure 4 and archive",
        quantity="the proportion that do so, for α from 0.6",
        measure=lambda run: run.fraction_representational(0.6, 1),
        remedy=REVERSAL,
        published=0.975,
        above=0.5,
    ),
    Claim(
        id="two_pathways",
        claim="Nearly every network takes one of the two pathways",
        source="Figure 4, with 3 of 1,800 excluded",
        quantity="the proportion that take neither",
        measure=Measures.fraction_excluded,
        remedy=REVERSAL,
        published=0.0017,
        interval=(0.0006, 0.0049),
        precision=0.02,
    ),
    Claim(
        id="first_learning",
        claim="Networks learn a rule of any size from 0.1 to 1",
        source="Figure 2b and archive",
        quantity="mean accuracy after 160 pairs, over six or more rules",
        measure=Measures.accuracy_after_learning,
        remedy=REVERSAL,
        published=0.993,
        above=0.9,
    ),
    Claim(
        id="fast_learning",
        claim="The rule α = 0.5 is learnt within 40 pairs",
        source="Figure 2a and archive",
        quantity="accuracy after 40 pairs",
        measure=Measures.early_accuracy,
        remedy=LEARNING,
        published=0.987,
        above=0.9,
    ),
    Claim(
        id="fixed_points",
        claim="Under the rule α = 0.5 the expectation settles near ±r/√2",
        source="Figures 2c and 2d",
        quantity="mean |θ| after first learning",
        measure=Measures.settled_expectation,
        remedy=LEARNING,
        published=0.224,
        above=0.2,
        below=0.25,
    ),
    Claim(
        id="reversal_is_slower",
        claim="A reversal is learnt more slowly than the first rule",
        source="Figure 3",
        quantity="extra pairs to pass 80%, at α = 0.2 and 0.8",
        measure=Measures.reversal_delay,
        remedy=COURSE,
        above=0,
    ),
    Claim(
        id="small_reversal_is_slower",
        claim="A small reversal is learnt more slowly than a large one",
        source="Figure 3",
        quantity="extra pairs to pass 80%, at α = 0.2 compared with 0.8",
        measure=Measures.small_reversal_delay,
        remedy=COURSE,
        above=0,
    ),
    Claim(
        id="two_rules",
        claim="After a switch from α₁ to −α₂ the boundary lies at α₁α₂ = 0.34²",
        source="Figure 5",
        quantity="the threshold of √(α₁α₂)",
        measure=Measures.two_rule_threshold,
        remedy=TWO_RULES,
        published=0.34,
        interval=(0.32, 0.36),
        precision=0.06,
    ),
    Claim(
        id="intermediate_step",
        claim="A larger intermediate rule β favours a change of representation",
        source="Figure 6",
        quantity="the proportion that change their expectation for |β| up to 0.25, minus that "
        "for |β| from 0.6",
        measure=Measures.intermediate_effect,
        remedy=INTERMEDIATE,
        above=0,
    ),
    Claim(
        id="simplified_boundary",
        claim="In the one-weight model θ changes sign when α₁α₂ < 1",
        source="Equation 12 and the phase diagram",
        quantity="the proportion of switches that this rule predicts",
        measure=Measures.phase_diagram_agreement,
        remedy=SIMPLIFIED,
        published=0.96,
        above=0.9,
    ),
]


def judge(folder: Path, settings: Reported) -> list[Judged]:
    """Each claim with its verdict, from the results in this folder."""
    return judge_all(CLAIMS, Measures(folder, settings.study))
