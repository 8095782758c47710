"""The second paper's checkable claims. Intervals of η²ₚ are from the published F and df, and
those of generalisation are exact."""

from pathlib import Path

from relatum.alignment.config import Alignment
from relatum.alignment.measures import Measures
from relatum.report.scorecard import Claim, Judged, Remedy, judge_all
from relatum.stats.estimates import ETA_LEVEL

TRIALS = Remedy("no data set has real people's trials in the paper's experiment", "real", "people")
FITS = Remedy(
    "no data set has real people's fits by the paper's models", "published_fits", "people"
)
CLAIMS: list[Claim[Measures]] = [
    Claim(
        id="alignment_accuracy",
        claim="Aligned participants are more accurate",
        source="ANOVA, Table E.2",
        quantity="η²ₚ, negative if the misaligned do better",
        measure=lambda run: run.alignment_effect("accuracy"),
        remedy=TRIALS,
        level=ETA_LEVEL,
        published=0.016,
        interval=(0.0023, 0.0404),
        above=0,
    ),
    Claim(
        id="alignment_distance_error",
        claim="Aligned participants make smaller errors of distance",
        source="ANOVA, Table E.3",
        quantity="η²ₚ, negative if the misaligned do better",
        measure=lambda run: run.alignment_effect("distance_error"),
        remedy=TRIALS,
        level=ETA_LEVEL,
        published=0.034,
        interval=(0.0115, 0.0661),
        above=0,
    ),
    Claim(
        id="block_accuracy",
        claim="Accuracy changes over blocks",
        source="ANOVA, Table E.2",
        quantity="η²ₚ",
        measure=lambda run: run.effect_size("accuracy", "block"),
        remedy=TRIALS,
        level=ETA_LEVEL,
        published=0.235,
        interval=(0.2038, 0.2638),
        above=0,
    ),
    Claim(
        id="block_distance_error",
        claim="Distance error changes over blocks",
        source="ANOVA, Table E.3",
        quantity="η²ₚ",
        measure=lambda run: run.effect_size("distance_error", "block"),
        remedy=TRIALS,
        level=ETA_LEVEL,
        published=0.213,
        interval=(0.1816, 0.2407),
        above=0,
    ),
    Claim(
        id="rotation_accuracy",
        claim="Rotating the map makes no difference to accuracy",
        source="ANOVA, Table E.2",
        quantity="η²ₚ",
        measure=lambda run: run.effect_size("accuracy", "rotation"),
        remedy=TRIALS,
        level=ETA_LEVEL,
        published=0.001,
        interval=(0, 0.0113),
        precision=0.015,
    ),
    Claim(
        id="generalisation_aligned",
        claim="Aligned participants place a new monster better than chance",
        source="Table E.6, 131 of 222",
        quantity="the proportion correct",
        measure=lambda run: run.generalisation("aligned"),
        remedy=TRIALS,
        published=0.59,
        interval=(0.5223, 0.6554),
        above=0.5,
    ),
    Claim(
        id="generalisation_misaligned",
        claim="Misaligned participants place it at chance",
        source="Table E.6, 111 of 221",
        quantity="the proportion correct",
        measure=lambda run: run.generalisation("misaligned"),
        remedy=TRIALS,
        published=0.502,
        interval=(0.4344, 0.5700),
        precision=0.1,
    ),
    Claim(
        id="entropy_accuracy",
        claim="Response entropy goes with final accuracy",
        source="Appendix D",
        quantity="Pearson's r",
        measure=Measures.entropy_correlation,
        remedy=TRIALS,
        published=0.748,
        interval=(0.7063, 0.7845),
        above=0,
    ),
    Claim(
        id="aligner_wins_aligned",
        claim="The aligner is the best model for most aligned participants",
        source="Model selection, Figure 6, 187 of 222",
        quantity="the proportion whom it fits best by AIC, among the paper's four models",
        measure=lambda run: run.aligner_share("aligned"),
        remedy=FITS,
        published=0.842,
        interval=(0.7886, 0.8844),
        above=0.5,
    ),
    Claim(
        id="aligner_wins_misaligned",
        claim="The aligner is also best for more than a quarter of misaligned participants",
        source="Model selection, Figure 6, 120 of 221",
        quantity="the proportion whom it fits best by AIC, among the paper's four models",
        measure=lambda run: run.aligner_share("misaligned"),
        remedy=FITS,
        published=0.543,
        interval=(0.4771, 0.6074),
        above=0.25,
    ),
    Claim(
        id="aligner_gain",
        claim="Where the aligner wins, it beats guessing by more in the aligned condition",
        source="Model selection, Figure 6",
        quantity="the difference in mean AIC gain",
        measure=Measures.aligner_gain,
        remedy=FITS,
        above=0,
    ),
]


def judge(folder: Path, settings: Alignment) -> list[Judged]:
    """The verdict of this run on each claim."""
    return judge_all(CLAIMS, Measures(folder, settings), "needs the real data")
