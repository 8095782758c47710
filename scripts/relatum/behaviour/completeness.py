"""Who did not do the whole task."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from relatum.behaviour.scores import blocks_are_apart
from relatum.behaviour.usual_run import UsualRun
from relatum.core.errors import listing
from relatum.data.info import DatasetInfo
from relatum.stats.classical import one_sample

OF_THE_MEDIAN = 0.4  # stands for a block's usual length, where people's lengths differ
RARELY = 0.02  # two-sided, so dropouts pass for early learners once in a hundred times


def without_answers(
    scores: pd.DataFrame, factors: list[str], runs: dict[str, UsualRun], about: DatasetInfo
) -> pd.Series:
    """By participant, the cells of their usual run that have no answer, as a reason or ""."""
    ids = runs["block"].due.index
    if not factors:
        return pd.Series("", ids)
    answered = scores.loc[scores["n_answered"] > 0, ["participant", *factors]]
    cells = set(answered.itertuples(index=False, name=None))
    reasons = []
    for who, *due in zip(ids, *(runs[name].due for name in factors), strict=True):
        lacking = [cell for cell in product(*map(sorted, due)) if (who, *cell) not in cells]
        reasons.append(f"no answer in {cell_names(lacking, factors, about)}" if lacking else "")
    return pd.Series(reasons, ids)


def cell_names(cells: Sequence[tuple[object, ...]], factors: list[str], about: DatasetInfo) -> str:
    """Cells in words, as in "block and cue 1 and left, 2 and left"."""
    names = (" and ".join(map(about.label, factors, cell)) for cell in cells)
    return f"{' and '.join(map(about.name, factors))} {listing(names)}"


def why_not_dropouts(
    incomplete: pd.Series, scores: pd.DataFrame, runs: dict[str, UsualRun]
) -> str | None:
    """Any sign that it is by design that these people did less than others."""
    if incomplete.mean() > 0.5:
        return "That is most of them"
    for run in runs.values():
        if not run.is_agreed[incomplete.index[incomplete]].all():
            return "No length of run is the usual one"
    if not (measure := next((it for it in ("accuracy", "reward") if it in scores), None)):
        return None
    is_short = scores["participant"].map(incomplete)
    last = scores[is_short].groupby("participant").tail(1)
    others = scores[~is_short].groupby("block")[measure].mean()
    lead = (last[measure] - last["block"].map(others)).dropna().to_numpy()
    if len(lead) > 2 and lead.mean() > 0 and one_sample(lead).p < RARELY:
        return "They stopped when they were doing better than those who went on"
    return None


def cut_short(
    scores: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo, share: float
) -> pd.Series:
    """By participant, a block of which they did too little, as a reason or "". Its usual length is
    that of most people in the same cell, or else of most people, or the design's if known."""
    if about.planned:
        blocks, choices = about.planned
        last = scores[scores["block"] == blocks].set_index("participant")["n_trials"]
        done = last.reindex(people.index, fill_value=0)
        words = done.astype(str) + f" of {choices} trials in block {blocks}"
        return words.where(done < share * choices, "")
    if blocks_are_apart(about):  # their lengths differ by design, so the whole run is judged
        done = scores.groupby("participant")["n_trials"].sum().reindex(people.index, fill_value=0)
        cells = [people[name] for name in about.between] or np.zeros(len(people))
        due = done.groupby(cells).transform("median")
        return (done.astype(str) + due.map(" of {:g} trials".format)).where(done < share * due, "")
    rows = scores[["participant", "block", "n_trials"]].join(people[about.between], "participant")
    usual = _of_most(rows, ["block", *about.between]).fillna(_of_most(rows, ["block"]))
    median = rows.groupby(["block", *about.between])["n_trials"].transform("median")
    is_short = rows["n_trials"] < share * usual.fillna(OF_THE_MEDIAN * median)
    short = rows[["participant", "block", "n_trials"]].assign(usual=usual.fillna(median))[is_short]
    reasons = {
        who: f"{count} of {expected:g} trials in block {about.label('block', block)}"
        for who, block, count, expected in short.itertuples(index=False)
    }
    return pd.Series(reasons, dtype=object).reindex(people.index, fill_value="")


def _of_most(rows: pd.DataFrame, keys: list[str]) -> pd.Series:
    """For each row, the length that its group agrees on, if it does. Dropouts may agree too, so a
    length that someone exceeds needs nearly everyone."""
    lengths, alike = rows.groupby(keys)["n_trials"], rows.groupby([*keys, "n_trials"])["n_trials"]
    count = alike.transform("size")
    needed = np.where(rows["n_trials"] == lengths.transform("max"), 0.5, 0.75)
    shared = rows["n_trials"].where((count >= needed * lengths.transform("size")) & (count > 1))
    return shared.groupby([rows[key] for key in keys]).transform("max")
