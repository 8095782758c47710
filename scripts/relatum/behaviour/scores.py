"""Each participant's scores, by block or by within cell, and their means over people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from relatum.behaviour.settings import Trim
from relatum.data import scoring
from relatum.data.columns import axes_of
from relatum.data.info import DatasetInfo
from relatum.report.display import capital, words
from relatum.report.tables import shown, with_interval
from relatum.stats.intervals import ANYWHERE, POSITIVE, SHARE, mean_intervals

LIMITS = {"accuracy": SHARE, "distance_error": POSITIVE, "reward": ANYWHERE, "rt": POSITIVE}
MEANS = ("n", "mean", "sd", "ci_low", "ci_high", "chance")


def curve_factors(about: DatasetInfo) -> list[str]:
    """What a learning curve runs along. Blocks start again in sessions that are a factor."""
    return ["session", "block"] if "session" in about.within else ["block"]


def ordered(levels: pd.Series) -> list[str]:
    """Numbers by their value, and other labels as text."""
    distinct = pd.Series(sorted(levels.dropna().unique()), dtype=object)
    values = pd.to_numeric(distinct, errors="coerce")
    return list(distinct if values.isna().any() else distinct[values.argsort()])


def in_order(table: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """The rows by the `ordered` levels of these factors."""
    return table.sort_values(factors, key=lambda it: pd.Index(ordered(it)).get_indexer(it))


def blocks_are_apart(about: DatasetInfo) -> bool:
    """Whether blocks are separate problems, which make no curve and may differ between people."""
    return about.has_resets and "block" not in about.within


def scored_choices(trials: pd.DataFrame, about: DatasetInfo, trim: Trim) -> pd.DataFrame:
    """The measures of each choice trial. One with no right answer has no accuracy.

    `rt` is that of a correct answer, or of any answer in a task with no targets, unless it is
    trimmed. Where people only watch and are then tested, the test stands for the choices.
    """
    is_choice = trials["kind"] == "choice"
    if not is_choice.any():
        is_choice, trials = trials["kind"] == "generalise", trials.assign(block=1)
    scored = trials[list(dict.fromkeys(["participant", "block", *about.within]))].assign(
        option=np.nan, answered=True, **{f"chance_{name}": np.nan for name in about.measures}
    )
    if about.has_options:
        options = scoring.Options(trials)
        scored["answered"] = options.response >= 0
        scored["option"] = np.where(scored["answered"], options.response, np.nan)
    if about.has_targets:
        scored["accuracy"] = np.where(scoring.is_scored(trials), scoring.is_correct(trials), np.nan)
    if about.has_targets and about.has_options:
        chances = np.where(scored["accuracy"].notna(), scoring.guessing(trials, options), np.nan)
        scored["chance_accuracy"], scored["chance_distance_error"] = chances / [
            [1],
            [about.widest_axis],
        ]
    if "distance_error" in about.measures:
        target, response = (
            trials[axes_of(it, trials)].to_numpy(float) for it in ("target", "response")
        )
        scored["distance_error"] = np.linalg.norm(target - response, axis=1) / about.widest_axis
    if about.has_rewards:
        scored["reward"] = trials["reward"].astype(float)
    scored = scored[is_choice & trials["block"].notna()].astype({"block": int})
    if about.has_times:
        is_timed = scored["accuracy"] == 1 if about.has_targets else scored["answered"]
        times = trials["rt"].loc[scored.index].where(is_timed)
        cells = [scored[name] for name in ("participant", *about.within)]
        scored["rt"] = _trimmed(times, cells, trim)
        scored["trimmed"] = times.notna() & scored["rt"].isna()
    return scored


def _trimmed(times: pd.Series, cells: list[pd.Series], trim: Trim) -> pd.Series:
    times = times.where(times.between(trim.below or 0, trim.above or np.inf))
    if not trim.sd:
        return times
    own = times.groupby(cells)
    return times.mask((times - own.transform("mean")).abs() > trim.sd * own.transform("std"))


def scores_by(
    scored: pd.DataFrame, factors: list[str], about: DatasetInfo, with_entropy: bool = False
) -> pd.DataFrame:
    """Each person's measures by these factors, with what guessing would score, and the counts."""
    keys = ["participant", *factors]
    groups = scored.groupby(keys)
    chances = [f"chance_{name}" for name in about.measures if name not in ("rt", "reward")]
    table = groups[[*about.measures, *chances]].mean()
    if with_entropy:
        counts = scored.groupby([*keys, "option"]).size()
        table["entropy"] = (
            special.entr(counts / counts.groupby(keys).transform("sum")).groupby(keys).sum()
        )
    table["n_trials"] = groups.size()
    if about.has_targets:
        table["n_correct"] = groups["accuracy"].sum().astype(int)
    if about.has_targets and about.has_unscored:
        table["n_scored"] = groups["accuracy"].count()
    table["n_answered"] = groups["answered"].sum()
    if about.has_times:
        table["n_trimmed"] = groups["trimmed"].sum()
    return with_block_names(table.reset_index(), about)


def group_means(scores: pd.DataFrame, keys: list[str], about: DatasetInfo) -> pd.DataFrame:
    """The mean of each measure over people, with its interval and its chance level."""
    scores, parts = in_order(scores, keys), []
    chances = scores.reindex(columns=[*keys, *(f"chance_{name}" for name in about.measures)])
    for measure in about.measures:
        chance = chances.groupby(keys, sort=False)[f"chance_{measure}"].mean().to_numpy()
        means = mean_intervals(scores, keys, measure, LIMITS[measure])
        parts.append(means.assign(measure=measure, chance=chance))
    return with_block_names(stack_measures(parts, [*keys, *MEANS]), about)


def stack_measures(parts: list[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """One table from those of each measure, of which a task may have none."""
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return table.reindex(columns=["measure", *columns])


def shown_means(table: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """A table of `group_means` for a reader: a row for each cell, and a column for each measure."""
    if table.empty:
        return pd.DataFrame()
    table = table.assign(block=table["block_name"]) if "block_name" in table else table
    names = ["condition", *about.between, *curve_factors(about), *about.within, *about.curves]
    factors = [
        it for it in dict.fromkeys(names) if it in table and (it != "condition" or about.between)
    ]
    cells = table[table["measure"] == about.measures[0]]
    found = shown(cells, {"n": "n"}, headings(factors, about)).reset_index(drop=True)
    for measure, rows in table.groupby("measure", sort=False):
        found[f"{capital(words(measure))} [95% CI]"] = _mean_cells(rows).reset_index(drop=True)
    return found


def _mean_cells(rows: pd.DataFrame) -> pd.Series:
    named = {"mean": next(iter(rows["measure"]), "")}  # which tells whether it is a proportion
    return with_interval(rows[["mean", "ci_low", "ci_high"]].rename(columns=named))


def means_in_words(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """One measure's means, with each as `said` in a sentence: rounded just as in its table."""
    rows = table[table["measure"] == measure]
    said = [it.partition(" [")[0] for it in _mean_cells(rows)]
    return rows.assign(said=said).dropna(subset="mean")


def headings(factors: list[str], about: DatasetInfo) -> dict[str, str]:
    """Each factor's heading in a table, from its name in the config."""
    return {name: capital(words(about.name(name))) for name in factors}


def with_block_names(table: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """With a column `block_name`, if the blocks have names."""
    if not about.block_names or "block" not in table:
        return table
    return table.assign(block_name=[about.label("block", each) for each in table["block"]])
