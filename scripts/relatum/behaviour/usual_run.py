"""The usual run: which blocks, and which levels of each within factor, a person is to have done.

It is what people agree on, so neither someone's extra trials nor a dropout changes it, and a group
may have a run of its own.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from relatum.behaviour.scores import blocks_are_apart
from relatum.behaviour.settings import Screening
from relatum.data.info import DatasetInfo

Levels = frozenset[Any]
NEARLY_ALL = 0.75  # of a group must share a run, if someone in it has that of the other groups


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
