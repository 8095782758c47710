"""How often simulated studies of each size reach significance."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from relatum.behaviour.effects import NO_FACTOR, anova_levels
from relatum.behaviour.exclusions import screen
from relatum.behaviour.settings import BehaviourKeys
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.modelling.person import LACKING, Listing
from relatum.modelling.simulation.cohort import templates_of
from relatum.modelling.simulation.records import STUDIES, TEMPLATES, Study, Templates, Testing
from relatum.report.display import percent, reported, words
from relatum.report.section import Verdict
from relatum.stats.anova import mixed_anova
from relatum.stats.proportions import wilson

T = TypeVar("T")
ENOUGH = 0.8


def describe_design(job: Job, listing: Listing) -> None:
    """Write down the ANOVA's design, and the trial sequences of those who are in it."""
    given, about = read_inputs(job)
    if "cell_scores" not in given:  # these are a task's own lists, of which none is to be excluded
        given |= screen(given["trials"], about, BehaviourKeys().screening())
    levels = anova_levels(given["cell_scores"], about)
    templates = templates_of(given["trials"], about, listing, levels)
    kept = set(kept_people(given["participants"], about)["participant"])
    people = [each for each in templates.people if each.person.participant in kept]
    if not people:
        raise InputError("Power needs a participant who was kept and is in the ANOVA.")
    if not templates.measures:
        causes = " and ".join(
            LACKING[it] for it in ("targets", "outcomes") if it in templates.lacks
        )
        raise InputError(f"Simulated people have no measure to test for power, since {causes}.")
    if not templates.between and max(templates.within.values(), default=0) < 2:
        raise InputError(f"Power needs an effect to test, but {NO_FACTOR}.")
    TEMPLATES.write(job.outputs[0], replace(templates, people=people))


def p_values(design: Templates, sum_of_squares: int, study: Study, size: int) -> dict[str, float]:
    """Of every effect in the ANOVA of each measure, on a study's first `size` people."""
    levels = [design.group_of(number)[0].levels for number in range(size)]
    between, found = pd.DataFrame(levels, columns=design.between), {}
    for measure, means in study.items():
        scores = np.reshape(means[:size], (size, *design.within.values()))
        for axis in range(1, scores.ndim):  # as in `anova_levels`: a block of tests has no rewards
            is_known = np.isfinite(np.moveaxis(scores, axis, 0).reshape(scores.shape[axis], -1))
            scores = scores.compress(is_known.any(1) | ~is_known.any(), axis)
        whole = np.isfinite(scores.reshape(size, -1)).all(1)
        table = mixed_anova(scores[whole], between[whole], list(design.within), sum_of_squares)
        for row in table.itertuples():
            found[_test_name(row.effect, measure)] = reported(row)[2]
    return found


def _test_name(effect: str, measure: str) -> str:
    return f"{effect.replace(':', ' × ')} effect on {words(measure)}"


def power_table(
    studies: Iterable[tuple[str, T]],
    tests: Callable[[T, int], dict[str, float]],
    sizes: Sequence[int],
    level: float,
) -> pd.DataFrame:
    """The share of each model's studies in which each test is significant, by sample size. A test
    that is undefined counts as not significant."""
    keys = ["model", "test", "sample_size"]
    outcomes = pd.DataFrame(
        [
            (model, test, size, 1, p < level, pd.isna(p))
            for model, study in studies
            for size in sorted(sizes)
            for test, p in tests(study, size).items()
        ],
        columns=[*keys, "replicates", "significant", "undefined"],
    )
    table = outcomes.groupby(keys).sum().reset_index()
    low, high = wilson(table["significant"], table["replicates"])
    return table.assign(
        power=table["significant"] / table["replicates"], ci_low=low, ci_high=high, level=level
    )


def power_verdicts(table: pd.DataFrame) -> pd.DataFrame:
    """A size is enough, or too few, only if the whole interval of its power says so."""
    rows = []
    for (model, test), curve in table.groupby(["model", "test"]):
        enough = curve[curve["ci_low"] >= ENOUGH]
        row = enough.iloc[0] if len(enough) else curve.iloc[-1]
        verdict = f"{row['sample_size']} participants are {'enough' if len(enough) else 'too few'}"
        if row["ci_low"] < ENOUGH <= row["ci_high"]:
            verdict = f"there are too few replicates to judge {row['sample_size']} participants"
        smaller = curve[curve["sample_size"] < row["sample_size"]]
        detail = (
            f"Power there is {percent(row['power'])}, 95% CI [{percent(row['ci_low'])}, "
            f"{percent(row['ci_high'])}], in {row['replicates']:,} simulated studies."
        )
        if len(enough) and smaller.empty:
            verdict += ", and fewer were not tried"
        elif len(enough):
            size, power = smaller.iloc[-1][["sample_size", "power"]]
            detail += f" With {size}, the next size down that was tried, it is {percent(power)}."
        rows.append(("power", f"{model}, {test}", verdict, detail))
    return pd.DataFrame(rows, columns=Verdict._fields)


def main(job: Job, settings: Testing) -> None:
    """Test every simulated study at each sample size."""
    design = TEMPLATES.read(job.input("design.json"))
    batches = [path for path in job.inputs if path.name != "design.json"]
    studies = ((path.parent.name, each) for path in batches for each in STUDIES.read(path))
    tests = partial(p_values, design, settings.sum_of_squares)
    table = power_table(studies, tests, settings.sample_sizes, settings.level)
    verdicts = power_verdicts(table)
    for model in table["model"].unique():
        for factor in (it for it in design.between if it not in settings.varied[model]):
            effects = verdicts["subject"].str.removeprefix(f"{model}, ").str.split(" effect on ")
            crossed = effects.map(lambda it, factor=factor: factor in it[0].split(" × "))
            verdicts.loc[crossed & verdicts["subject"].str.startswith(f"{model}, "), "detail"] += (
                f" Every level of {factor} has the same parameters: see `power.by_level`."
            )
        if "outcomes" in design.lacks:
            row = f"{model}, effects on reward", "power cannot be estimated"
            verdicts.loc[len(verdicts)] = "power", *row, f"{LACKING['outcomes'].capitalize()}."
    write_outputs(job, {"power": table, "verdicts": verdicts}, simulated=True)
