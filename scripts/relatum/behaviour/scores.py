"""Each participant's scores, by block or by within cell."""

import numpy as np
import pandas as pd
from scipy import special

from relatum.behaviour.settings import Trim
from relatum.data import scoring
from relatum.data.columns import axes_of
from relatum.data.info import DatasetInfo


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


def scored_choices(trials: pd.DataFrame, about: DatasetInfo, trim: Trim) -> pd.DataFrame:
    """A row for each choice trial. `rt` is that of a correct answer, unless it is trimmed."""
    scored = trials[list(dict.fromkeys(["participant", "block", *about.within]))].assign(
        accuracy=scoring.is_correct(trials), option=np.nan, chance_accuracy=np.nan, answered=True
    )
    if about.has_options:
        options = scoring.Options(trials)
        scored["answered"] = options.response >= 0
        scored["option"] = np.where(scored["answered"], options.response, np.nan)
        scored["chance_accuracy"], chance_distance = scoring.guessing(trials, options)
    if about.has_positions:
        target, response = (
            trials[axes_of(it, trials)].to_numpy(float) for it in ("target", "response")
        )
        scored["distance_error"] = np.linalg.norm(target - response, axis=1) / about.widest_axis
        scored["chance_distance_error"] = chance_distance / about.widest_axis
    scored = scored[(trials["kind"] == "choice") & trials["block"].notna()].astype({"block": int})
    if about.has_times:
        times = trials["rt"].loc[scored.index].where(scored["accuracy"])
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


def scores_by(scored: pd.DataFrame, factors: list[str], about: DatasetInfo) -> pd.DataFrame:
    """The measures, with what guessing would score, the entropy of responses, and the counts."""
    keys = ["participant", *factors]
    groups = scored.groupby(keys)
    chances = [f"chance_{name}" for name in about.measures if name != "rt"]
    counts = scored.groupby([*keys, "option"]).size()
    shares = counts / counts.groupby(keys).transform("sum")
    table = (
        groups[[*about.measures, *chances]]
        .mean()
        .assign(
            entropy=special.entr(shares).groupby(keys).sum(),
            n_trials=groups.size(),
            n_correct=groups["accuracy"].sum(),
            n_answered=groups["answered"].sum(),
        )
    )
    if about.has_times:
        table["n_trimmed"] = groups["trimmed"].sum()
    return with_block_names(table.reset_index(), about)


def with_block_names(table: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    if not about.block_names or "block" not in table:
        return table
    return table.assign(block_name=[about.label("block", each) for each in table["block"]])
