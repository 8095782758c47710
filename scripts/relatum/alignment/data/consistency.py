"""Whether rows that could be read make sense as trials.

`sound` marks the rows with no fault so far, so that one mistake is reported once.
"""

import pandas as pd

from relatum.alignment.data import columns
from relatum.alignment.data.columns import axes_of, features_in
from relatum.alignment.data.problems import Problems


def check_cells(table: pd.DataFrame, readable: pd.Series, problems: Problems) -> pd.Series:
    """Returns which rows have all that a trial needs."""
    sound = pd.Series(True, table.index)

    def refuse(wrong: pd.Series, column: str, fault: str, show: bool = False) -> None:
        problems.at(table[wrong & readable], column, fault, show)
        sound[wrong] = False

    learning = table["kind"] != "generalise"
    for name in ("participant", "item"):
        refuse((table[name] == "") & (learning | (name == "participant")), name, "is empty")
        broken = [text for text in table[name].unique() if min(text, default=" ") < " "]
        refuse(table[name].isin(broken), name, "has a line break or control character", True)
    for name in ("trial", *axes_of("target", table)):
        refuse(table[name].isna(), name, "is empty")
    for name in features_in(list(table)):
        refuse(table[name].isna() & learning, name, "is empty")
    for name in ("trial", "block"):
        refuse(table[name] % 1 > 0, name, "is not a whole number", True)
    responses = table[axes_of("response", table)]
    for name in responses:
        refuse(responses[name].isna() & responses.notna().any(axis=1), name, "is half a response")
    # Someone whose block is blank throughout lacks that block, and is excluded as incomplete.
    has_all = table.groupby("participant")["block"].transform("nunique") == table["block"].nunique()
    refuse(table["block"].isna() & learning & has_all, "block", "is empty")
    return sound


def check_size(table: pd.DataFrame, problems: Problems) -> None:
    sizes = {
        "participants": (table["participant"].nunique(), columns.MOST_PARTICIPANTS),
        "blocks": (table["block"].nunique(), columns.MOST_BLOCKS),
        "items for one person": (
            table.groupby("participant")["item"].nunique().max(),
            columns.MOST_ITEMS,
        ),
    }
    for what, (count, limit) in sizes.items():
        if count > limit:
            problems.add([f"there are {count:,} {what}; the limit is {limit:,}"])
    if not (table["kind"] == "choice").any():
        problems.add(["there is no choice trial"])


def order_trials(table: pd.DataFrame, sound: pd.Series, problems: Problems) -> pd.DataFrame:
    """By participant and trial. Numbers that start again in each block are made to run on."""
    starts = table.groupby(["participant", "block"])["trial"].min().groupby("participant")
    restarting = starts.size().index[(starts.nunique() == 1) & (starts.size() > 1)]
    restarts = table["participant"].isin(restarting)
    keys = table[["participant"]].assign(
        block=table["block"].where(restarts, 0), trial=table["trial"]
    )
    twice = keys[sound].duplicated(keep=False)
    problems.at(table[sound][twice].sort_values(["participant", "trial"]), "trial", "appears twice")
    table = table.loc[keys.sort_values(list(keys), kind="stable").index]
    table.loc[restarts, "trial"] = table.loc[restarts].groupby("participant").cumcount() + 1.0
    return table


def check_items(table: pd.DataFrame, sound: pd.Series, problems: Problems) -> None:
    targets, responses = axes_of("target", table), axes_of("response", table)
    rows = table[sound.loc[table.index]]
    learning = rows[rows["kind"] != "generalise"]
    for name in (*features_in(list(table)), *targets):
        values = learning.drop_duplicates(["participant", "item", name])
        second = values[values.duplicated(["participant", "item"])]
        problems.at(second, name, "differs from this item's other trials")

    answered = rows[rows["response_x"].notna()]
    choices = answered[answered["kind"] == "choice"]
    options = table.loc[table["kind"] != "generalise", ["participant", *targets]]
    offered = pd.MultiIndex.from_frame(choices[["participant", *responses]]).isin(
        pd.MultiIndex.from_frame(options.drop_duplicates())
    )
    where = " (with its y)" if len(targets) > 1 else ""
    fault = f"is{where} none of this participant's targets, so it was not an option"
    problems.at(choices[~offered], "response_x", fault)

    if len(foils := axes_of("foil", table)) == len(targets):
        tests = answered[(answered["kind"] == "generalise") & answered["foil_x"].notna()]
        given = tests[responses].to_numpy()
        neither = (given != tests[targets].to_numpy()).any(1) & (
            given != tests[foils].to_numpy()
        ).any(1)
        problems.at(tests[neither], "response_x", f"is{where} neither the target nor the foil")
