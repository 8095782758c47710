"""Whose each row is."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.alignment.data.formats import foreign
from relatum.alignment.data.rows.participants import for_each_row
from relatum.alignment.drafting import words
from relatum.alignment.drafting.draft import Draft, some
from relatum.alignment.drafting.table import Codes, Table, levels, starts
from relatum.core.errors import InputError

FEWEST_ROWS = 3  # of a person
FEWEST_PEOPLE = 3  # as a column with two values is more likely their group
AGES = range(16, 100)
NO_IDS = (
    *(words.AGE, words.GENDER, words.GROUP, words.MACHINE, words.BOOKKEEPING),
    *(words.BLOCK, words.TRIAL, words.ITEM, words.TIME),
)


class Ids(NamedTuple):
    header: str
    codes: Codes


def guess_participant(table: Table, draft: Draft) -> Codes:
    """Returns a code from 1 for each row's person."""
    owners = {file.document.owner for file in table.found.files}
    files = for_each_row(pd.Series("", table.found.origin.index, object), table.found, owners)
    by_file = _coded(files)
    sizes = np.bincount(by_file)[1:]
    long_files = int((sizes >= np.median(sizes[by_file - 1]) / 2).sum())
    if ids := _named(table, long_files):
        why = "by its name, and it stays the same over a run"
    elif ids := _unnamed(table, long_files):
        why = "each value has one stretch of rows, as a person has"
    if not (ids and ids.header in words.PERSON) and long_files == 1:
        _refuse_wide(table, has_people=bool(ids))
    if ids:
        draft.map("participant", ids.header, f"{why}: {some(table.values(ids.header), 2)}")
        return ids.codes + 1
    if table.found.files[1:]:
        draft.map(
            "participant",
            None,
            f"no column tells people apart, so files do: {some(files.unique(), 2)}",
        )
    else:
        draft.ask("participant", "who did a trial. If each has a file, give the folder as `trials`")
    return by_file


def _coded(ids: pd.Series) -> Codes:
    return pd.factorize(ids.mask(ids == ""))[0] + 1


def _ids(table: Table, header: str) -> Ids | None:
    """If, filled in as a run does, they give most rows to someone with several."""
    codes = _coded(for_each_row(table.text[header], table.found, ()))
    sizes = np.bincount(codes)[1:]
    return Ids(header, codes) if (codes > 0).mean() > 0.5 and sizes.mean() >= FEWEST_ROWS else None


def _named(table: Table, files: int) -> Ids | None:
    found = [ids for it in table.headers if it in words.PERSON and (ids := _ids(table, it))]
    # A field that was left at its default is the same in every file.
    found = [ids for ids in found if levels(ids.codes) > 1 or files == 1]
    return max(found, key=lambda ids: (levels(ids.codes), (ids.codes > 0).sum()), default=None)


def _unnamed(table: Table, files: int) -> Ids | None:
    found = [
        ids
        for header in table.headers
        if levels(table.codes[header])
        >= max(files, 1 if words.spaced(header) == "id" else FEWEST_PEOPLE)
        and not any(header in each for each in NO_IDS)
        and _may_be_ids(table.values(header)[:200])
        and (ids := _ids(table, header))
        and starts(ids.codes[ids.codes > 0]).sum() <= 1.3 * levels(ids.codes)
    ]
    return max(found, key=lambda ids: (levels(ids.codes), ids.header in words.CODE), default=None)


def _may_be_ids(values: list[str]) -> bool:
    def is_odd(text: str) -> bool:
        is_fraction = text.replace(",", ".").replace(".", "", 1).isdigit() and not text.isdigit()
        return len(text) > 64 or text[0] in "[{<" or is_fraction or bool(words.DATE.search(text))

    return not any(map(is_odd, values)) and not look_like_ages(values)


def look_like_ages(values: list[str]) -> bool:
    """Numbers that run on are ids."""
    ages = {int(it) for it in values if it.isdecimal() and len(it) == 2 and int(it) in AGES}
    return len(ages) == len(values) > 2 and max(ages) - min(ages) >= len(ages)


def _refuse_wide(table: Table, has_people: bool) -> None:
    file = max(table.found.files, key=lambda it: it.rows)
    row_each = any(
        levels(table.codes[it]) == len(table.everywhere)
        for it in table.headers
        if it in words.PERSON or it == "ResponseId"
    )
    if (row_each or not has_people) and (advice := foreign.wide_sheet(file.header)):
        raise InputError(f"{file.document.name} cannot be used. {advice}")
