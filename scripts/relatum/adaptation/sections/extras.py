"""The sections that train no network."""

from pathlib import Path

from relatum.adaptation.analysis.simplified import RING_WEIGHT
from relatum.adaptation.config import Adaptation
from relatum.core.tables import read_table
from relatum.report.section import Question, Section, Table
from relatum.report.tables import shown


def section(folder: Path, study: Adaptation) -> Section:
    """That of the example pairs, or of the simplified models."""
    if folder.name == "example_pairs":
        answer = (
            "They see two pictures at a time, in which one feature, such as the size of the "
            "shapes, changes from left to right by the rule α. A network gives each picture a "
            "number Z, and learns to expect a difference ΔZ of θ."
        )
        question = Question("What do the networks see?", [answer], figures=["example_pairs"])
        return Section(
            "The networks' task",
            "Examples of the pictures that are used in training.",
            of_the_paper=True,
            questions=[question],
        )
    model = study.simplified_model
    assert model
    return Section(
        "The simplified models",
        "These replace a network by equations for its ΔZ and θ alone, with no pictures.",
        of_the_paper=True,
        questions=[_one_weight(folder, model.rate_ratio), _two_weights(folder)],
        methods=[
            [
                "The one-weight model of Barak and Loewenstein (2024), in which ΔZ = wα, was "
                f"solved as a gradient flow with SciPy's LSODA, with λ = {model.ring_weight:g} "
                "and r = 1. A run's pathway was the variable that crossed zero first. The "
                "two-weight model, ΔZ = uvα, was solved likewise, and both thresholds with the "
                f"networks' λr² of {RING_WEIGHT:g}."
            ]
        ],
    )


def _one_weight(folder: Path, rate_ratio: float) -> Question:
    diagram = read_table(folder / "phase_diagram.csv")
    answer = (
        f"θ changes sign when α₁α₂ < {1 / rate_ratio:.3g}, and ΔZ otherwise. That rule predicts "
        f"{(diagram['pathway'] == diagram['predicted']).sum():,} of the {len(diagram):,} switches "
        "from α₁ to −α₂ that were solved."
    )
    return Question(
        "Which pathway does the one-weight model take?",
        [answer],
        figures=["phase_planes"],
        more_figures=["phase_diagram", "two_rule_planes"],
    )


def _two_weights(folder: Path) -> Question:
    table = read_table(folder / "exponents.csv")
    rows = shown(table, {"exponent": "Exponent"}, ["weights", "imbalance"])
    one, two = (table.loc[table["weights"] == count, "exponent"] for count in (1, 2))
    single, highest, lowest = rows["Exponent"][[one.index[0], two.idxmax(), two.idxmin()]]
    answer = (
        f"The threshold follows a power law in the rate ratio η. With one weight its exponent is "
        f"{single}. With two weights in a row it runs from {highest} to {lowest}, as the two start "
        "ever more alike."
    )
    return Question(
        "How does the threshold follow the encoder's rate?",
        [answer],
        more_figures=["boundaries"],
        tables=[Table("The exponent in each model", rows, "exponents.csv")],
    )
