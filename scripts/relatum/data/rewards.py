"""Rewards: the one that each choice brought, and what the other options would have brought."""

import json

import numpy as np
import pandas as pd

from relatum.data.advice import line
from relatum.data.cells import APART, listed, plain_number, recoded
from relatum.data.columns import OUTCOMES, axes_of
from relatum.data.parsing.numbers import is_number
from relatum.data.problems import Problems, parse_numbers
from relatum.data.reading import NEEDED
from relatum.data.rows.scores import truth


def resolve(table: pd.DataFrame, buttons: pd.Series | None, problems: Problems) -> None:
    """Turn rewards into numbers. With a reward, no right answer is shown unless `feedback` says."""
    if "reward" in table:
        table["reward"] = recoded(table["reward"], _as_number)
        if not parse_numbers(table, ["reward"], problems).all():
            problems.refuse(f"  If it is no reward, add{problems.columns_line({'reward': None})}")
    for name in filter(table.__contains__, OUTCOMES):
        _by_option(table, name, buttons, problems)
    if "reward" in table and "feedback_x" not in table:
        table[[name.replace("target", "feedback") for name in axes_of("target", table)]] = ""


def _as_number(text: str) -> str:
    """A verdict such as `correct` or `false` is a reward of 1 or 0."""
    return text if np.isnan(value := truth(text)) else f"{value:g}"


def _by_option(
    table: pd.DataFrame, name: str, buttons: pd.Series | None, problems: Problems
) -> None:
    """A list by trial, in the order of the options, becomes a JSON object by option."""
    given = table[table[name] != ""]
    lists = recoded(given[name], lambda it: listed(it) or it.split(APART))
    amounts = pd.DataFrame(list(lists), given.index).fillna("").add_prefix(f"{name} ")
    cells = amounts.join(given[["participant", "file", "row"]])
    parse_numbers(cells, amounts, problems)
    problems.raise_any()
    every = sorted(set(table["response_x"].unique()) - {""}, key=_in_order)
    options = buttons[given.index] if buttons is not None else [every] * len(given)
    rows = []
    for own, values in zip(options, cells[amounts.columns].to_numpy(), strict=True):
        if len(own) != np.isfinite(values).sum():
            problems.refuse(
                f"{problems.header(name)} must give a number for each of {len(own)} options. Name "
                f"all the options in the order of those columns, in"
                + line("options", [NEEDED] * len(values))
            )
        rows.append(dict(zip(map(plain_number, own), values[np.isfinite(values)], strict=True)))
    pairs = zip(rows, given["response_x"], strict=True)
    chosen = pd.Series([row.get(plain_number(it), np.nan) for row, it in pairs], given.index)
    if name == "option_rewards":
        _check_rewards(table, chosen, problems)
    else:
        _check_probabilities(table, cells[amounts.columns], chosen, problems)
    table[name] = (
        pd.Series(list(map(json.dumps, rows)), given.index).reindex(table.index).fillna("")
    )


def _in_order(option: str) -> tuple[float, str]:
    return (float(plain_number(option)), "") if is_number(option) else (np.inf, option)


def _check_rewards(table: pd.DataFrame, chosen: pd.Series, problems: Problems) -> None:
    if "reward" not in table:
        table["reward"] = chosen
    differs = (table["reward"] - chosen).abs() > 1e-6
    advice = (
        "The columns must be in the order of `options` or `buttons`, or else of the sorted options"
    )
    problems.at(table[differs], "reward", "is not the chosen option's reward", advice=advice)
    problems.raise_any()


def _check_probabilities(
    table: pd.DataFrame, amounts: pd.DataFrame, chosen: pd.Series, problems: Problems
) -> None:
    header = problems.header("reward_probabilities")
    if ((amounts < 0) | (amounts > 1)).any(axis=None):
        problems.refuse(f"{header} must hold probabilities, from 0 to 1")
    if "reward" not in table or table["reward"].nunique() != 2:
        problems.refuse(
            f"{header} gives the chance of the higher reward, so `reward` must have two"
        )
    won = (table["reward"] == table["reward"].max()).where(table["reward"].notna()).astype(float)
    # The score of a test that the chosen option's probability is that of winning.
    spread = chosen - 0.5
    lead = ((won - chosen) * spread).sum()
    if lead < -5 * np.sqrt((chosen * (1 - chosen) * spread**2).sum()) - 1:
        problems.refuse(
            f"the rewards do not follow {header}. Its columns must be in the order of `options` or "
            "`buttons`, or else of the sorted options"
        )
