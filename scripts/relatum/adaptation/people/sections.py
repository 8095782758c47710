"""What the page says about a data set on the order task."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from relatum.adaptation.analysis.display import INTERVAL, THRESHOLD
from relatum.adaptation.analysis.pathways import BOTH, among_learners
from relatum.adaptation.dataset import OrderDataset
from relatum.adaptation.design.trial_lists import NO_PILOT, REVERSAL
from relatum.adaptation.people.classes import FINAL_CHOICES, UNCLEAR
from relatum.adaptation.people.display import check_tables, pathway_tables
from relatum.adaptation.people.wording import PICTURE
from relatum.collect.sections import add_sessions, waiting
from relatum.core.tables import read_table
from relatum.modelling.sections import planning
from relatum.modelling.sections.dataset import section_of
from relatum.modelling.sections.results import ModelResults, verdicts_in
from relatum.report.apa import estimates, p_phrase
from relatum.report.display import counted, joined, percent
from relatum.report.section import Question, Section, Table, Task
from relatum.report.tables import Columns, shown

LEVEL = 0.05
TASK = Task(
    "When a rule reverses, do people adapt in the same way as neural networks?",
    "People and networks learn a rule from the same pairs of pictures, such as “bigger on the "
    "right”, which then reverses. Probe questions tell whether they changed their expectation "
    "(“now it falls”) or their representation (“small now counts as more”).",
    PICTURE,
)
PRECISION: Columns = {
    "sample_size": "Participants",
    "found": "Studies that found a threshold",
    "threshold": "Mean estimate",
    "half_width": "Median half-width of its interval",
    "coverage": "Coverage",
}


def section(folder: Path, dataset: OrderDataset, has_people: bool) -> Section:
    """The pathways first, and then all that any data set has."""
    power = [_power(folder, dataset)] if "power" in dataset.extras else []
    if not has_people:
        found = waiting(folder.name, power)
    else:
        results = ModelResults(folder, dataset.model_copy(update={"extras": []}), {})
        results.wording.design += _design(dataset)
        found = section_of(results)
        if results["classes"].empty:
            found.empty_figures.append("people_and_networks")
        elif not found.withheld:
            for each in found.questions:  # the pathways are the finding
                each.finding = ""
            found.questions[:0] = _pathways(results), _checks(results, dataset)
            found.methods.append(list(_methods(dataset)))
            found.task = TASK
        found.questions += [] if found.withheld else power
        if dataset.collect:
            add_sessions(results, found, dataset.collect.participants, dataset.protocol(0).cells)
    found.captions["power"] = (
        "For the threshold itself, it is the proportion of studies with so narrow an interval."
    )
    found.warnings.append(NO_PILOT)
    return found


def _threshold(fits: pd.DataFrame, counts: pd.DataFrame, who: str) -> str:
    relational, other = (counts[f"n_{name}"].sum() for name in BOTH)
    if not relational + other:
        return f"None of the {who} has a pathway."
    row = fits.iloc[0]
    split = f"Of the {who}, {relational:,} changed their expectation and {other:,} their"
    if pd.isna(row["ml_threshold"]):
        return f"{split} representation, with no threshold at these values of α."
    if row[["ml_ci_low", "ml_ci_high"]].isna().all():
        return f"{split} representation, which did not depend significantly on α."
    below, above = ("expectation", "representation")[:: 1 if row["ml_slope"] > 0 else -1]
    value = estimates(fits[list(THRESHOLD)]).iloc[0]
    return (
        f"The {who} mostly changed their {below} for rules smaller than α = {value}, and their "
        f"{above} for larger ones (n = {row['ml_n']:,.0f})."
    )


def _pathways(results: ModelResults) -> Question:
    people = "simulated people" if results.about.simulated else "people"
    question = Question(
        "Did they take the networks' pathways?", [], figures=["people_and_networks"]
    )
    for who, prefix in ((people, ""), ("networks", "network_")):
        fits, counts = results[f"{prefix}thresholds"], among_learners(results[f"{prefix}pathways"])
        question.answer.append(_threshold(fits, counts, who))
    question.tables += pathway_tables(results.__getitem__, people)
    for row in results["threshold_differences"].itertuples():
        verdict = "differed" if row.p < LEVEL else "did not differ"
        question.answer.append(f"The two thresholds {verdict} significantly.")
        form = Markup(
            "The threshold of the {} minus that of the networks was {}, χ²(1) = {:.2f}, {}."
        )
        difference = estimates(results["threshold_differences"][["difference", *INTERVAL]]).iloc[0]
        question.sentences.append(form.format(people, difference, row.statistic, p_phrase(row.p)))
    question.finding = " ".join(question.answer)
    if len(paired := results["pathway_differences"]):
        differing = list(map(str, paired["alpha"][paired["p_adjusted"] < LEVEL]))
        verdict = "differed" if differing else "did not differ"
        where = f"α = {joined(differing)}" if differing else "any α"
        question.answer.append(
            "Comparing each person with the network that saw the same trials, the pathways "
            f"{verdict} significantly at {where}."
        )
    if (results["pathways"]["alpha"].astype(float) > 0.5).any():
        question.notes.append(
            "For α over 0.5 one picture alone gives the order, with no need to compare the two."
        )
    question.doubts += _doubts(results)
    return question


def _doubts(results: ModelResults) -> Iterator[str]:
    for row in results["counterbalancing"].query("p_adjusted < @LEVEL").itertuples():
        yield (
            f"The pathway depends on `{row.factor}`, which was counterbalanced: "
            f"{percent(row.fraction_relational)} changed their expectation with {row.level}, and "
            f"{percent(row.other_fraction_relational)} with {row.other}. The threshold pools the "
            "two."
        )
    if (share := 1 - _reversed(results)["pathway"].isin(BOTH).mean()) > 0.5:
        yield f"{share:.0%} of those who had a reversal have no pathway that counts."
    if (controls := results["controls"].iloc[0])["ci_low"] > LEVEL:
        yield (
            f"{percent(controls['fraction_false'])} of the controls who learnt seem to have taken "
            "a pathway, though nothing was reversed for them."
        )


def _reversed(results: ModelResults) -> pd.DataFrame:
    return results["classes"][results["classes"]["group"] == REVERSAL]


def _checks(results: ModelResults, dataset: OrderDataset) -> Question:
    classes = _reversed(results)
    unclear = (classes["reason"] == UNCLEAR).sum()
    answer = [
        f"Of the {len(classes):,} who had a reversal, {classes['pathway'].isin(BOTH).sum():,} "
        f"have a pathway. Of the rest, {(classes['pathway'] == 'not_learnt').sum() - unclear:,} "
        f"were below {dataset.classing.accuracy:.0%} correct at the end of a phase, {unclear:,} "
        f"gave probes that did not agree, and {(classes['pathway'] == 'excluded').sum():,} changed "
        "both signs or neither."
    ]
    if (controls := results["controls"].iloc[0])["n_learnt"]:
        answer.append(
            f"Of {counted(controls['n_learnt'], 'control')} who learnt, one sign alone changed in "
            f"{controls['n_relational'] + controls['n_representational']:,}."
        )
    for who, name in (("simulated people", "classes"), ("networks", "network_classes")):
        own = results[name][results[name]["pathway"].isin(BOTH)]
        if "by_own_signs" in own and len(own):
            answer.append(
                f"For {(own['pathway'] == own['by_own_signs']).sum():,} of the {len(own):,} {who} "
                "with a pathway, it is the one that their own θ and ΔZ give."
            )
    tables = list(check_tables(results.__getitem__))
    return Question("Do the probe questions tell which pathway was taken?", answer, tables=tables)


def _power(folder: Path, dataset: OrderDataset) -> Question:
    keys, tests = dataset.power, dataset.power.tests()
    precision = read_table(folder / "power/precision.csv")
    answer = [
        f"For {tests[each.subject.split(', ')[1]]}, {each.verdict}. {each.detail}"
        for each in verdicts_in(read_table(folder / "power/verdicts.csv"))[::-1]
    ]
    assumed = precision.iloc[0]
    doubt = (
        f"These are simulated studies, and the numbers include the controls. They suppose that "
        f"people's curve has a threshold of {assumed['true_threshold']:.2f} and a slope of "
        f"{assumed['slope']:.0f}, that {keys.lapse:.0%} of answers are guesses, and that "
        f"{keys.guessers:.0%} of people only guess. Then {assumed['counted']:.0%} have a pathway "
        f"that counts, and it is the wrong one for {assumed['misclassed']:.1%} of those. Nobody "
        "knows people's curve, and a flatter one needs more of them: try a lower `power.slope`."
    )
    table = Table(
        "The threshold in simulated studies", shown(precision, PRECISION), "power/precision.csv"
    )
    tables = [planning.power_table(folder, tests), table]
    return Question(planning.HOW_MANY, answer, doubts=[doubt], figures=["power"], tables=tables)


def _design(dataset: OrderDataset) -> Iterator[str]:
    design = dataset.design
    yield (
        "They took an order task of relatum's own design, which had not been piloted, on the "
        "stimuli of Barak and Loewenstein (2024)."
    )
    if dataset.trials:
        return
    yield (
        f"In each of two phases they watched {design.pairs:,} pairs of pictures whose "
        f"{design.feature} changed by α of its range from left to right, in "
        f"{counted(design.blocks, 'block')} that each ended in {design.choices} order choices. "
        "They were then asked which of two pictures had more, or less, of an invented property, "
        f"and whether that rose or fell, {counted(design.probes, 'time')} each. Nothing had "
        "feedback. In the reversal group the rule reversed unannounced between the phases. The end "
        "of the feature that had more of the property, the first direction, the wording and the "
        "order of the probes were counterbalanced."
    )


def _methods(dataset: OrderDataset) -> Iterator[str]:
    yield (
        "The majority of a probe's answers gave its sign in each phase. As Barak and Loewenstein "
        "(2024) class networks, a pathway was relational if only the sign of the trend changed, "
        "and representational if only that of the comparison did."
    )
    yield (
        f"A pathway counted if, in both phases, at least {dataset.classing.accuracy:.0%} of the "
        f"last {FINAL_CHOICES} order choices were correct and {dataset.classing.agreement:.0%} of "
        "each probe's answers agreed."
    )
    yield (
        "One of that paper's networks was trained on the pairs that each participant watched, "
        "answered the same questions from its ΔZ and θ, and was classed in the same way."
    )
    yield (
        "A threshold is the α at which both pathways are equally likely, from the binomial "
        "likelihood. The two were compared by a likelihood-ratio test that takes the samples as "
        "independent, and the proportions at each α by McNemar's (1947) exact test with Holm's "
        "(1979) adjustment."
    )
    if "power" in dataset.extras:
        yield f"Power is from {dataset.power.replicates:,} simulated studies at each sample size."
