"""How an experiment's grid is laid out over panels, axes and series."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from relatum.adaptation.config import SWEEPABLE, Experiment

SYMBOLS = {
    "alpha": "α",
    "alpha_1": "α₁",
    "alpha_2": "α₂",
    "beta": "β",
    "lambda": "λ",
    "r_squared": "r²",
    "rate_ratio": "rate ratio η",
}


def symbol(name: str) -> str:
    return SYMBOLS.get(name, name.replace("_", " "))


def swept(experiment: Experiment) -> list[str]:
    """The grid names that vary, after the one that thresholds are fitted over."""
    over = experiment.threshold_over
    varied = [name for name, values in experiment.grid.items() if len(values) > 1]
    return [over, *(name for name in varied if name != over)] if over else []


def describe(table: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """A label such as "α = 0.2, λ = 4" for each row."""
    parts = [
        table[name] if name == "feature" else table[name].map(f"{symbol(name)} = {{:.4g}}".format)
        for name in names
    ]
    if not parts:
        return pd.Series("", index=table.index)
    return parts[0].str.cat(parts[1:], sep=", ") if parts[1:] else parts[0]


def split(table: pd.DataFrame, names: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    yield from table.groupby(describe(table, names), sort=False)


def set_grid_axis(axes: Axes, name: str | None, experiment: Experiment) -> None:
    if name is None:
        rules = " → ".join(f"{phase.rule:g}" for phase in experiment.schedule)
        axes.set(xticks=[0], xticklabels=[rules], xlabel="Schedule", xlim=(-1, 1))
        return
    values = experiment.grid[name]
    axes.update_datalim([(value, 0) for value in values], updatey=False)  # those with no data too
    axes.autoscale(axis="x")
    if name in SWEEPABLE and min(values) > 0 and max(values) >= 4 * min(values):
        shown = sorted(values)[:: 1 + len(values) // 7]
        axes.set_xscale("log")
        axes.set_xticks(shown, [f"{value:.3g}" for value in shown])
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(symbol(name) if name in SWEEPABLE else f"Rule {symbol(name)}")


def along(rows: pd.DataFrame, name: str | None) -> tuple[Any, pd.DataFrame]:
    """Horizontal positions, and the rows in their order."""
    if name is None:
        return [0] * len(rows), rows
    ordered = rows.sort_values(name)
    return ordered[name], ordered
