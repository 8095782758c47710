"""The order of trials, and their blocks."""

import re

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data.cells import one_spelling, recoded, respelt
from relatum.data.parsing.numbers import MISSING, is_number
from relatum.data.rows.export import Export
from relatum.data.rows.repeats import advice_on_clashes


def number_named_blocks(table: pd.DataFrame) -> None:
    """For now by their order in the file. A column of numbers with a slip in it is left to fail."""
    if "block" not in table:
        return
    names = recoded(table["block"], lambda it: "" if it.casefold() in MISSING else it)
    names = respelt(names, one_spelling(names)).mask(table["kind"] == "generalise", "")
    given = names[names != ""]
    people = table["participant"].groupby(given).nunique()
    words = people[[not is_number(name) for name in people.index]]
    is_a_slip = len(words) < len(people) and words.max() <= table["participant"].nunique() / 2
    if words.empty or is_a_slip:
        return
    order = list(given.unique())
    if _sorted_as_text(order):
        table["block"] = recoded(names, lambda it: re.sub(r"\D", "", it))
    else:
        numbers = {name: str(number) for number, name in enumerate(order, 1)}
        table["block_name"], table["block"] = names, recoded(names, lambda it: numbers.get(it, ""))


def _sorted_as_text(names: list[str]) -> bool:
    """Whether these are block1, block10, block2 and so on, as a spreadsheet sorts them."""
    stems = {re.sub(r"\d+", "", it, count=1) for it in names}
    numbers = [re.sub(r"\D", "", it) for it in names]
    if len(stems) > 1 or not all(numbers) or names != sorted(names):
        return False
    return numbers != sorted(numbers, key=int)


def order_trials(export: Export, sound: pd.Series) -> pd.DataFrame:
    """By participant, run and trial. Numbers that start again are made to run on."""
    table = export.text
    runs, block = table.groupby(["participant", "turn"]).ngroup(), table["block"]
    restarts = runs.isin(_restarting(table.assign(participant=runs), sound))
    if "block_name" in table:  # each person met them in the order of their own rows
        block = table.index.to_series().groupby([runs, block]).transform("min")
    keys = pd.DataFrame({"run": runs, "block": block.where(restarts, 0), "trial": table["trial"]})
    twice = table[sound][keys[sound].duplicated(keep=False)]
    if len(twice):
        advice = advice_on_clashes(export, twice)
        export.problems.at(
            twice.sort_values(["participant", "trial"]), "trial", "appears twice", advice=advice
        )
    table = table.loc[keys.sort_values(list(keys), kind="stable").index]
    people = table.groupby("participant")
    again = (
        (restarts | (people["trial"].diff() <= 0)).groupby(table["participant"]).transform("any")
    )
    table["trial"] = table["trial"].mask(again, people.cumcount() + 1.0)
    return table


def _restarting(table: pd.DataFrame, sound: pd.Series) -> list[str]:
    """Whose numbers start again in each block, or for generalisation, which then comes last."""
    keys = ["participant", "trial"]
    starts = table.groupby(["participant", "block"])["trial"].min().groupby("participant")
    alike = starts.size().index[(starts.nunique() == 1) & (starts.size() > 1)]
    learning = table.loc[table["block"].notna() & sound, [*keys, "block"]].drop_duplicates()
    again = learning.duplicated(keys).groupby(learning["participant"]).sum()
    kinds = table[keys].assign(is_test=table["kind"] == "generalise")[sound].drop_duplicates()
    return [*alike, *again.index[again > 1], *kinds.loc[kinds.duplicated(keys), "participant"]]


def settle_blocks(export: Export) -> None:
    """Once the trials are in order."""
    table, account = export.text, export.problems.account
    who = table["participant"]
    if size := export.problems.reading.block_size:
        is_choice, runs = table["kind"] == "choice", [who, table["sitting"]]
        before = is_choice.groupby(runs).cumsum() - is_choice
        last = (is_choice.groupby(runs).transform("sum") - 1).clip(lower=0)
        # What was only watched goes with the next choice.
        blocks = np.minimum(before, last) // size + 1.0
        table["block"] = blocks.mask(table["kind"] == "generalise")
        if (usual := int(last.groupby(runs).first().median()) + 1) % size:
            account.notes.append(
                f"Most people have {usual} choice trials, so with `block_size: {size}` the last "
                f"block has only {usual % size}."
            )
    elif "block_name" in table:
        firsts = table.dropna(subset="block").drop_duplicates(["participant", "block"])
        turns = firsts.groupby("participant").cumcount().groupby(firsts["block_name"]).mean()
        names = list(turns.sort_values(kind="stable").index)
        table["block"] = table["block_name"].map({name: i for i, name in enumerate(names, 1)})
        account.notes.append(f"The blocks are numbered as they came: {listing(names, 12)}.")
    _part_sessions(table, export.problems.reading.within_columns())


def _part_sessions(table: pd.DataFrame, within: list[str]) -> None:
    """Blocks that start again in each session are made to run on, unless the design crosses them
    with a within factor that tells the sessions apart."""
    cell = ["participant", *(within if "block" in within else ["block"])]
    if not table.groupby(cell)["sitting"].nunique().max() > 1:
        return
    table["block"] = table.groupby(["sitting", "block"]).ngroup() + 1.0
    if "block_name" in table:
        table["block_name"] += " " + (table["sitting"] + 1).map(str)
        table["block_name"] = table["block_name"].where(table["block"].notna(), "")
    table["block"] = table["block"].where(table["block"] > 0)
