"""The usual run of blocks and of levels of each within factor, and who did not complete it.

It is what people agree on, so neither someone's extra trials nor a dropout changes it, and a group
may have a run of its own.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from relatum.behaviour.scores import blocks_are_apart
from relatum.behaviour.settings import Screening
from relatum.core.errors import listing
from relatum.data.info import DatasetInfo

Levels = frozenset[Any]
NEARLY_ALL = 0.75  # of a group must share a run, if someone in it has that of the other groups
OF_THE_MEDIAN = 0.4  # stands for a block's usual length, where people's lengths differ
RARELY = 0.02  # two-sided, so dropouts pass for early learners once in a hundred times


@dataclass(frozen=True)
class UsualRun:
    """The levels of one factor that each participant is to have done."""

    due: pd.Series  # sets of levels
    is_agreed: pd.Series  # False where `due` is a stand-in, as people's runs have no usual length


def usual_runs(
    scored: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo, settings: Screening
) -> dict[str, UsualRun]:
    """The usual run of `block` and of each within factor."""
    groups = [it.index for _, it in people.groupby(about.between)] if about.between else []
    if not settings.exclusions.completeness:  # rows may stand for trials that were never shown
        scored = scored[scored["answered"]]
    runs = {}
    for factor in dict.fromkeys(["block", *about.within]):
        counts = scored.groupby(["participant", factor]).size()
        if factor == "block" and settings.block_size:
            counts = _without_remainders(counts, settings.block_size)
        done = _levels(counts, people.index)
        if factor == "block" and blocks_are_apart(about):
            runs[factor] = UsualRun(done, pd.Series(True, people.index))
        else:
            runs[factor] = _usual(done, groups, settings.exclusions.completeness)
    if about.planned:
        planned = [frozenset(range(1, about.planned[0] + 1))] * len(people)
        runs["block"] = UsualRun(pd.Series(planned, people.index), pd.Series(True, people.index))
    return runs


def is_due(rows: pd.DataFrame, runs: dict[str, UsualRun], factors: list[str]) -> pd.Series:
    """By row, whether its levels of these factors belong to its participant's usual run."""
    found = pd.Series(True, rows.index)
    for factor in factors:
        pairs = zip(rows["participant"].map(runs[factor].due), rows[factor], strict=True)
        found &= pd.Series([level in due for due, level in pairs], rows.index, bool)
    return found


def _levels(counts: pd.Series, ids: pd.Index) -> pd.Series:
    found: dict[str, list[object]] = {who: [] for who in ids}
    for who, level in counts.index:
        found[who].append(level)
    return pd.Series(list(map(frozenset, found.values())), ids)


def _without_remainders(counts: pd.Series, size: int) -> pd.Series:
    """A few trials past the last whole block are no block, unless all who got so far have them."""
    blocks = counts.index.get_level_values("block")
    finishers = (counts >= size).groupby("block").sum().reindex(blocks - 1, fill_value=0)
    holders = counts.groupby("block").transform("size")
    return counts[(counts >= size / 2) | (holders >= finishers.to_numpy())]


def _usual(done: pd.Series, groups: list[pd.Index], completeness: float) -> UsualRun:
    overall = _commonest(done)
    stand_in = _longest_shared(done) if completeness else _of_most(done)
    due = dict.fromkeys(done.index, overall)
    for ids in groups:
        own = _commonest(done[ids])
        counts = Counter(done[ids])
        is_by_design = overall not in counts or counts[own] >= NEARLY_ALL * len(ids)
        if own and counts[own] > 1 and is_by_design:
            due |= dict.fromkeys(ids, own)
    found = pd.Series(due, dtype=object)
    return UsualRun(found.map(lambda it: it or stand_in), found.map(bool))


def _commonest(done: pd.Series) -> Levels:
    """The run of at least half of the people, with no other as common. Empty if there is none."""
    (first, count), *others = Counter(filter(None, done)).most_common(2) or [(frozenset(), 0)]
    is_tied = any(other == count for _, other in others)
    return first if count >= sum(map(bool, done)) / 2 and not is_tied else frozenset()


def _longest_shared(done: pd.Series) -> Levels:
    """That of those who finished, where the others dropped out."""
    counts = Counter(done)
    return max(counts, key=lambda run: (counts[run] > 1 and bool(run), len(run)))


def _of_most(done: pd.Series) -> Levels:
    """The levels that more than half did, where people were trained to a criterion."""
    counts = Counter(level for run in done for level in run)
    return frozenset(level for level, count in counts.items() if count > len(done) / 2)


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
    if len(lead) > 2 and lead.mean() > 0:
        from relatum.stats.classical import one_sample  # a third of the time of `relatum check`

        if one_sample(lead).p < RARELY:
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
    usual = _agreed_length(rows, ["block", *about.between]).fillna(_agreed_length(rows, ["block"]))
    median = rows.groupby(["block", *about.between])["n_trials"].transform("median")
    is_short = rows["n_trials"] < share * usual.fillna(OF_THE_MEDIAN * median)
    short = rows[["participant", "block", "n_trials"]].assign(usual=usual.fillna(median))[is_short]
    reasons = {
        who: f"{count} of {expected:g} trials in block {about.label('block', block)}"
        for who, block, count, expected in short.itertuples(index=False)
    }
    return pd.Series(reasons, dtype=object).reindex(people.index, fill_value="")


def _agreed_length(rows: pd.DataFrame, keys: list[str]) -> pd.Series:
    """For each row, the length that its group agrees on, if it does. Dropouts may agree too, so a
    length that someone exceeds needs nearly everyone."""
    lengths, alike = rows.groupby(keys)["n_trials"], rows.groupby([*keys, "n_trials"])["n_trials"]
    count = alike.transform("size")
    needed = np.where(rows["n_trials"] == lengths.transform("max"), 0.5, 0.75)
    shared = rows["n_trials"].where((count >= needed * lengths.transform("size")) & (count > 1))
    return shared.groupby([rows[key] for key in keys]).transform("max")
