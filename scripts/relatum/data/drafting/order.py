"""The lines on blocks and the numbers of trials, and offers of what else varies among trials."""

import numpy as np
import pandas as pd

from relatum.core.schema import as_list
from relatum.data import limits, names
from relatum.data.columns import FEATURE, LOCATIONS
from relatum.data.drafting.draft import Draft
from relatum.data.drafting.sample import Sample, are_alike, varies_within
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.numbers import is_number
from relatum.data.trials import KIND_SYNONYMS

SHORTEST_BLOCK, MOST_OFFERED = 3, 5


def draft_order(sample: Sample, people: pd.Series, rows: pd.Series, draft: Draft) -> None:
    """`rows` are those that seem to be trials."""
    runs = [people[rows], sample.found.origin["file"][rows]]
    runs += [sample.values(it)[rows].fillna("") for it in sample.named(names.SESSION)]
    blocks = {it: sample.values(it)[rows] for it in sample.named(names.BLOCK)}
    named = [it for it, column in blocks.items() if varies_within(column, people)]
    named.sort(key=lambda it: (canonical(it) != "block", len(it)))
    if not named:
        if sample.spelt("block"):
            draft.map("block", None, "it changes within nobody")
        _draft_size(sample, people[rows], runs, draft)
    elif canonical(named[0]) == "block" or all(
        are_alike(blocks[named[0]], blocks[it]) for it in named
    ):
        draft.map("block", named[0], "by its name")
        runs.append(blocks[named[0]].fillna(""))
        draft.offer("reset", "block", "if each block has new items, so that learning starts afresh")
    else:
        draft.ask("block", "the block, or null", named)
    for header in sorted(sample.named(names.TRIAL), key=lambda it: canonical(it) != "trial"):
        numbers = sample.values(header)[rows]
        is_whole = numbers.notna().all() and all(map(str.isdecimal, numbers.unique()))
        # Rows that were saved twice repeat a few numbers.
        if is_whole and pd.concat([*runs, numbers], axis=1).duplicated().mean() < 0.25:
            draft.map("trial", header, "by its name")
            break
    else:
        if header := sample.spelt("trial"):
            draft.map(
                "trial", None, f"{header} does not number the trials, so the rows' order counts"
            )
    if (header := sample.spelt("kind")) and not sample.values(header).isin(KIND_SYNONYMS).any():
        draft.map("kind", None, f"{header} has none of `choice`, `observe` and `generalise`")


def _items(sample: Sample, draft: Draft) -> pd.Series | None:
    headers = [it for it in as_list(draft.section("columns").get("item")) if it in sample.headers]
    if not headers:
        return None
    return pd.DataFrame({it: sample.values(it) for it in headers}).groupby(headers).ngroup()


def _draft_size(sample: Sample, people: pd.Series, runs: list[pd.Series], draft: Draft) -> None:
    """Without a column, rounds of the items make blocks, unless sessions do."""
    if (items := _items(sample, draft)) is None or people.isna().all():
        return
    lists = [own.to_numpy() for _, own in items[people.index].groupby(runs)]
    length, count = (int(np.median([each(own) for own in lists])) for each in (len, _count))
    has_sessions = len(lists) >= 1.5 * people.nunique()
    for size in () if has_sessions else range(count, length // 2 + 1, count):
        fits = size >= SHORTEST_BLOCK and length <= size * limits.MOST_BLOCKS
        if fits and np.mean([_comes_in_rounds(own, size, count) for own in lists]) >= 0.5:
            why = f"No column has the block, but items come in rounds of {size}, out of {length} "
            draft.set("block_size", size, f"{why}trials. If a block is several rounds, raise this")
            return
    why = "No column has the block, so each session is one. To part its trials, set this"
    draft.offer("block_size", max(round(length / 4 / count) * count or length // 4, 1), why)


def _count(items: np.ndarray) -> int:
    return len(np.unique(items))


def _comes_in_rounds(items: np.ndarray, size: int, count: int) -> bool:
    rounds = np.sort(items[: len(items) // size * size].reshape(-1, size), axis=1)
    return bool(len(rounds) and (rounds == rounds[0]).all() and _count(rounds[0]) == count)


def offer_the_rest(sample: Sample, people: pd.Series, rows: pd.Series, draft: Draft) -> None:
    """Only the user knows whether a column of the trials is a feature or a factor."""
    if (items := _items(sample, draft)) is None:
        return
    others = (names.MACHINE, names.SCORE, names.TIME, names.MAY_HOLD_ANSWERS, names.REWARD)
    free = {
        header: column
        for header in sample.headers
        if header not in draft.headers()
        and not (canonical(header) in LOCATIONS or FEATURE.fullmatch(canonical(header)))
        and not any(
            header in each for each in (*others, names.PERSONAL, names.SESSION, *names.DATES)
        )
        and (column := sample.values(header)[rows]).notna().all()
        and varies_within(column, people)
    }
    features = [
        header
        for header, column in free.items()
        if all(map(is_number, column.unique())) and column.groupby(items).nunique().max() == 1
    ]
    for number, header in enumerate([] if sample.spelt("feature_1") else features, 1):
        draft.offer(f"feature_{number}", header, "if it describes an item to the models", "columns")
    factors = [it for it, column in free.items() if column.nunique() <= 4]
    for header in sorted(factors, key=lambda it: it not in names.GROUP)[:MOST_OFFERED]:
        why = f"if this is a factor. It has {free[header].nunique()} values within a person"
        draft.offer("within", ["block", header], why)
