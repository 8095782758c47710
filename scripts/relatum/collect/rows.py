"""From a task's lists and the answers to them, whoever gave those, to the trial table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from relatum.collect.protocol import Protocol
from relatum.data.columns import BY_TRIAL, OUTCOMES
from relatum.data.parsing.headers import canonical
from relatum.data.problems import Problems
from relatum.data.reading import Reading
from relatum.data.trials import from_rows

# Where options are names, the task has these exactly, and no reader is to guess at them.
EXACT = ("item", "target_x", "response_x", "foil_x", *(it for it in BY_TRIAL if it != "rt"))


def trial_rows(protocol: Protocol, number: int, responses: Sequence[int | None]) -> pd.DataFrame:
    """A list's first trials with these responses. The caller adds the `participant`."""
    rows = pd.DataFrame(protocol.columns(number))[: len(responses)]
    for axis, places in zip("xy", protocol.places().T, strict=False):
        rows[f"response_{axis}"] = [None if it is None else places[it] for it in responses]
    if rows.columns.isin(OUTCOMES).any():
        paid = [protocol.reward(number, *each) for each in enumerate(responses, 1)]
        rows["reward"] = np.array(paid, float)
    return rows


def named_answers(answers: Mapping[str, str], reading: Reading) -> dict[str, str]:
    """Those of a person's answers that the config names, as in `covariates`, by their columns."""
    given = {canonical(name): answer for name, answer in answers.items()}
    named = (reading.factor_names() | reading.further_names()).items()
    return {it: given[canonical(name)] for it, name in named if canonical(name) in given}


def trial_table(rows: pd.DataFrame, source: str, problems: Problems) -> pd.DataFrame:
    """Everyone's rows, checked, without those of practice."""
    reading, headers = problems.reading, {canonical(it): it for it in rows}
    problems.account.drop("were practice", (is_practice := rows["kind"] == "practice").sum())
    rows = rows[~is_practice].reset_index(drop=True)
    for column, name in (reading.factor_names() | reading.further_names()).items():
        if not (header := headers.get(canonical(column)) or headers.get(canonical(name))):
            problems.refuse(f"the config names `{name}`, but the task has no such column")
        rows = rows.rename(columns={header: column})
    text = rows.astype(object).map(_as_text).assign(file=source, row=rows["trial"])
    if "response_y" in rows:
        return from_rows(text, problems)
    items = text.groupby("item").ngroup().astype(str)
    text = text.drop(columns=list(EXACT), errors="ignore")
    answered = np.where(text["kind"] == "observe", "", "any")
    table = from_rows(text.assign(item=items, target_x="any", response_x=answered), problems)
    keys, own = ["participant", "trial"], rows.dropna(axis=1, how="all").columns
    exact = [it for it in rows if it in EXACT or (it in own and it not in table)]
    table[exact] = table[keys].merge(rows, on=keys)[exact]
    names = [it for it in exact if it in EXACT and it != "reward"]
    return table.astype(dict.fromkeys(names, "str")).fillna({"item": ""})


def _as_text(value: object) -> str:
    """A fixed form, in which 1.234 cannot be taken for thousands."""
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.17e}"
    return "" if value is None else str(value)
