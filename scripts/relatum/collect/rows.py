"""From a task's lists and the answers to them, whoever gave those, to the trial table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from relatum.collect.protocol import Protocol
from relatum.data.columns import BY_TRIAL, OUTCOMES
from relatum.data.parsing.headers import canonical
from relatum.data.problems import Problems
from relatum.data.trials import from_rows

# Where options are names, the task has these exactly, and no reader is to guess at them.
EXACT = ("item", "target_x", "response_x", "foil_x", *(it for it in BY_TRIAL if it != "rt"))


def trial_rows(protocol: Protocol, number: int, responses: Sequence[int | None]) -> pd.DataFrame:
    """The first trials of a list with these responses. The caller adds the `participant`."""
    rows = pd.DataFrame(protocol.columns(number))[: len(responses)]
    for axis, places in zip("xy", protocol.places().T, strict=False):
        rows[f"response_{axis}"] = [None if it is None else places[it] for it in responses]
    if rows.columns.isin(OUTCOMES).any():
        paid = [protocol.reward(number, *each) for each in enumerate(responses, 1)]
        rows["reward"] = np.array(paid, float)
    return rows


def trial_table(rows: pd.DataFrame, source: str, problems: Problems) -> pd.DataFrame:
    """Everyone's rows, checked, with those of the task's own columns that the config names."""
    reading, headers = problems.reading, {canonical(it): it for it in rows}
    for column, name in (reading.factor_names() | reading.further_names()).items():
        if header := headers.get(canonical(column)) or headers.get(canonical(name)):
            rows = rows.assign(**{column: rows[header]})
    text = rows.astype(object).map(_as_text).assign(file=source, row=rows["trial"])
    if "response_y" in rows:
        return from_rows(text, problems)
    items = text.groupby("item").ngroup().astype(str)
    text = text.drop(columns=list(EXACT), errors="ignore")
    table = from_rows(text.assign(item=items, target_x="any", response_x="any"), problems)
    keys = ["participant", "trial"]
    exact = table[keys].merge(rows.filter([*keys, *EXACT]), on=keys).drop(columns=keys)
    names = exact.columns.drop("reward", errors="ignore")
    table[list(exact)] = exact.astype(dict.fromkeys(names, "str")).fillna({"item": ""})
    return table


def _as_text(value: object) -> str:
    """A fixed form, in which 1.234 cannot be taken for thousands."""
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.17e}"
    return "" if value is None else str(value)
