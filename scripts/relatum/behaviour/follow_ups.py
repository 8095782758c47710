"""The step that follows up the ANOVA of each measure."""

import numpy as np
import pandas as pd

from relatum.behaviour.effects import anova_levels, designs, tested_effects
from relatum.behaviour.results import Results
from relatum.behaviour.scores import stack_measures
from relatum.core.job import Job
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.info import DatasetInfo
from relatum.report.display import contrast_name, degrees, p_value, words
from relatum.report.section import Section, Table
from relatum.stats.follow_ups import COLUMNS, follow_ups

NOTE = (
    "Each p has Holm's adjustment within its family of tests, and the intervals have none. Tests "
    "at each level of another factor are shown only where the two interact significantly. "
)
ONE_TEST = "A factor with two levels needs no second test, so quote the ANOVA's."
WEIGHTS = " Its difference here weights all cells alike, which type II sums of squares do not."
SYMBOLS = {"partial_eta_sq": "η²ₚ"}


def follow_up_table(
    cell_scores: pd.DataFrame, kept: pd.DataFrame, about: DatasetInfo
) -> pd.DataFrame:
    """The pairwise comparisons, simple effects and trends of each measure."""
    parts = []
    for measure, scores, between, within in designs(cell_scores, kept, about):
        trend = "block" if _has_trend(cell_scores, measure, about) else None
        parts.append(
            follow_ups(scores, between, within, trend).assign(measure=measure, n=len(scores))
        )
    return stack_measures(parts, [*COLUMNS, "n"])


def _has_trend(cell_scores: pd.DataFrame, measure: str, about: DatasetInfo) -> bool:
    """Blocks have a trend only if everyone met them in the same order, and in equal steps."""
    if "block" not in about.within or not about.blocks_in_order:
        return False
    return len(set(np.diff(anova_levels(cell_scores, about, measure)["block"]))) == 1


def main(job: Job) -> None:
    """Write follow_ups.csv."""
    given, about = read_inputs(job)
    table = follow_up_table(given["cell_scores"], kept_people(given["participants"], about), about)
    write_outputs(job, {"follow_ups": table}, about.simulated)


def report(results: Results, section: Section) -> None:
    """Put the tests that the ANOVA calls for below it, in the first question."""
    called_for = _called_for(results.tests("follow_ups"), tested_effects(results["anova"]))
    note = NOTE + ONE_TEST + WEIGHTS * (results.dataset.sum_of_squares == 2)
    table = Table("Follow-up tests", shown_follow_ups(called_for), "follow_ups.csv", note)
    section.questions[0].tables.insert(1, table)


def _called_for(follow_ups: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    found = [
        (it.measure, {*it.effect.split(":")}) for it in effects.itertuples() if it.is_significant
    ]
    wanted = [
        pd.isna(row.by)
        or any(it == row.measure and {row.factor, row.by} <= names for it, names in found)
        for row in follow_ups.itertuples()
    ]
    return follow_ups.loc[wanted]


def _interval(value: float, low: float, high: float, form: str) -> str:
    text = "" if pd.isna(value) else format(value, form)
    return text if pd.isna(low) else f"{text} [{low:{form}}, {high:{form}}]"


def shown_follow_ups(table: pd.DataFrame) -> pd.DataFrame:
    """The table for a reader, with only the exact form of a joint test."""
    rows = []
    text = table[table["kind"] != "simple_effect_wald"].fillna({"contrast": "", "reason": ""})
    errors = text.groupby("measure")["se"].median()
    overall = text[text["by"].isna()]
    sizes = overall.groupby(["measure", "kind", "factor"])["kind"].transform("size")
    for row in text.itertuples():
        is_repeat = sizes.get(row.Index) == 1 and pd.notna(row.p)  # of the ANOVA's own test
        df = ", ".join(degrees(each) for each in (row.df1, row.df2) if pd.notna(each))
        form = "z.1f" if errors[row.measure] >= 5 else "z.3f"
        size = _interval(row.effect_size, row.effect_size_low, row.effect_size_high, "z.2f")
        name = row.effect_size_name
        test = row.reason if pd.isna(row.p) else f"{row.test}({df}) = {row.statistic:z.2f}"
        rows.append(
            {
                "Measure": words(row.measure),
                "Effect": contrast_name(f"{words(row.factor)}: {row.contrast}".removesuffix(": ")),
                "At": ""
                if pd.isna(row.by)
                else f"{words(row.by)} {row.level}".removesuffix(" nan"),
                "Estimate [95% CI]": _interval(row.estimate, row.ci_low, row.ci_high, form),
                "Test": "see the ANOVA" if is_repeat else test,
                "p": "" if is_repeat else p_value(row.p_adjusted),
                "Effect size [95% CI]": size and f"{SYMBOLS.get(name, name)} = {size}",
            }
        )
    return pd.DataFrame(rows)


def shown_overall(table: pd.DataFrame) -> pd.DataFrame:
    """The same, of the tests that average over the other factors."""
    return shown_follow_ups(table[table["by"].isna()]).drop(columns="At", errors="ignore")
