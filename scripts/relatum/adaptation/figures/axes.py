"""How an experiment's grid is laid out over panels, axes and series."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from relatum.adaptation.design.columns import symbol
from relatum.adaptation.design.experiment import Experiment
from relatum.report.display import capital
from relatum.report.plotting import dodge, name_ticks

MOST_PHASES = 6  # as series or panels; more go along an axis


def varied(experiment: Experiment) -> list[str]:
    """The factors that have several values."""
    return [name for name, values in experiment.factors.items() if len(values) > 1]


def layout(experiment: Experiment) -> tuple[str | None, list[str]]:
    """The name for the horizontal axis, and the others that vary."""
    names, over = varied(experiment), experiment.threshold_over
    across = over if over in names or not names else names[0]
    return across, [name for name in names if name != across]


def describe(table: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """A label such as "α = 0.2, adam" for each row."""
    parts = [
        table[name].map(f"{symbol(name)} = {{:.4g}}".format)
        if pd.api.types.is_numeric_dtype(table[name])
        else table[name]
        for name in names
    ]
    if not parts or table.empty:
        return pd.Series("", index=table.index)
    return parts[0].str.cat(parts[1:], sep=", ") if parts[1:] else parts[0]


def split(table: pd.DataFrame, names: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows at each combination of these names, with its label."""
    yield from table.groupby(describe(table, names), sort=False)


def set_grid_axis(axes: Axes, name: str | None, experiment: Experiment) -> None:
    """Label and scale a horizontal axis for a factor, or for the phases."""
    if name is None:
        axes.set(xticks=[0], xticklabels=["all networks"], xlim=(-1, 1))
    elif name == "phase":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        first, last = axes.get_xlim()
        axes.set(xlabel="Phase", xlim=(first - 0.4, last + 0.4))
    elif name in experiment.text_columns:
        name_ticks(axes, experiment.factors[name])
        axes.set_xlabel(capital(symbol(name)))
    else:
        values = [float(each) for each in experiment.grid[name]]
        is_rule = name in experiment.rule_names()
        axes.update_datalim([(value, 0) for value in values], updatey=False)  # with no data too
        axes.autoscale(axis="x")
        if min(values) > 0 and max(values) >= (40 if is_rule else 4) * min(values):
            shown = sorted(values)[:: 1 + len(values) // 7]
            axes.set_xscale("log")
            axes.set_xticks(shown, [f"{value:.3g}" for value in shown])
            axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlabel(f"Difference between pictures, {symbol(name)}" if is_rule else symbol(name))


def along(
    rows: pd.DataFrame, name: str | None, experiment: Experiment, series: tuple[int, int] = (0, 1)
) -> tuple[Any, pd.DataFrame]:
    """Horizontal positions, and the rows in their order. `series` says which of how many this is:
    where the axis has no scale, they stand side by side."""
    if name is None:
        return [dodge(*series, 0.6)] * len(rows), rows
    if name in experiment.text_columns:
        return rows[name].map(experiment.factors[name].index) + dodge(*series, 0.6), rows
    ordered = rows.sort_values(name)
    return ordered[name], ordered


def is_scale(name: str | None, experiment: Experiment) -> bool:
    """Whether a line may join the points along this axis."""
    return name is not None and name not in experiment.text_columns
