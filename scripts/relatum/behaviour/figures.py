"""The figures of the steps `analysis` and `exclusions`, and what figures of behaviour share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relatum.behaviour.scores import curve_factors, in_order, ordered
from relatum.behaviour.settings import STATUSES
from relatum.core.tables import Tables
from relatum.data.info import DatasetInfo
from relatum.report.display import capital, people, words
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    GREY,
    GUIDE,
    MARKERS,
    SLANTED,
    Drawn,
    Style,
    band,
    bars,
    dodge,
    legend,
    name_ticks,
    say_if_empty,
    styles,
    tick_labels,
)

LABELS = {
    "accuracy": "Proportion correct",
    "distance_error": "Distance error",
    "reward": "Mean reward",
    "rt": "Correct response time",
}
MOST_ROWS = 12  # of panels
DASHES = ("-", "--", ":", "-.")


def condition_styles(conditions: Iterable[str]) -> dict[str, Style]:
    """Each condition's colour and marker, the same in every figure."""
    return styles(sorted(set(conditions)))


def measure_axis(axes: Axes, measure: str, about: DatasetInfo) -> None:
    """Name the y axis after a measure, and give it that measure's limits."""
    label = "Response time" if measure == "rt" and not about.has_targets else LABELS[measure]
    axes.set_ylabel(label + (f" ({about.rt_unit})" if measure == "rt" and about.rt_unit else ""))
    if measure in ("accuracy", "distance_error"):
        axes.set_ylim(0, 1.02 if measure == "accuracy" else None)


def block_axis(axes: Axes, measure: str, about: DatasetInfo) -> None:
    """Label a panel that shows a measure by block."""
    measure_axis(axes, measure, about)
    axes.set_xlabel("Block")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if names := about.block_names:
        axes.set_xticks(range(1, len(names) + 1), tick_labels(names), **SLANTED)


def measure_panels(rows: int, about: DatasetInfo) -> tuple[Figure, list[Axes]]:
    """So many rows of panels, with a column for each measure."""
    return panels(rows * len(about.measures), len(about.measures) or 1, (3.1, 2.5))


@declare(
    shows="trials",
    reads=["about.json", "block_means.csv"],
    title="Means by block",
    caption="Means over the participants who were kept, with 95% confidence intervals.",
    leads=True,
)
def learning_curves(tables: Tables, about: DatasetInfo) -> Drawn:
    """Each measure by block, with a curve for each condition."""
    table = tables["block_means"]
    series = condition_styles(table["condition"])
    figure, all_axes = panels(len(about.measures), 2 if len(about.measures) == 4 else 3)
    factors = curve_factors(about)
    places = in_order(table[factors].drop_duplicates(), factors)
    places["x"] = range(1, len(places) + 1) if "session" in factors else places["block"]
    for axes, measure in zip(all_axes, about.measures, strict=False):
        rows = table[table["measure"] == measure].merge(places)
        for (condition, *_), curve in rows.groupby(["condition", *factors[:-1]]):
            band(axes, curve["x"], curve, **series[condition])
        for chance in rows.groupby("condition")["chance"].mean().dropna():
            axes.axhline(chance, **GUIDE)
        block_axis(axes, measure, about)
        say_if_empty(axes, rows.empty, "Everyone is excluded")
        if "session" in factors:
            middles = places.groupby("session", sort=False)["x"].mean()
            axes.set_xticks(middles, tick_labels(list(middles.index)))
            axes.set_xlabel("Session, with a point for each block")
    sizes = table.groupby("condition")["n"].max()
    key = {
        f"{name} (n = {sizes[name]})" if about.condition else people(sizes[name]): style
        for name, style in series.items()
    }
    legend(figure, key | ({"guessing": GUIDE} if table["chance"].notna().any() else {}))
    return figure, table


@declare(
    shows="within factors",
    reads=["about.json", "cell_means.csv"],
    title="Means in each cell of the design",
    caption="Means with 95% intervals over the participants who were kept. The intervals include "
    "the differences between people, so two means whose intervals overlap may still differ.",
    leads=True,
)
def cell_means(tables: Tables, about: DatasetInfo) -> Drawn:
    """The first within factor runs along the axis, with a line for each cell of the others."""
    table, (along, *others) = tables["cell_means"], about.within
    levels, rest = ordered(table[along]), [it for it in about.between if it != about.condition]
    cells = table.assign(condition=table.get(about.condition, "all"))  # which may not vary
    cells["series"], series = series_of(cells, [*rest, *others], about)
    figure, all_axes = measure_panels(1, about)
    for axes, measure in zip(all_axes, about.measures, strict=False):
        rows = cells[cells["measure"] == measure]
        for i, (name, style) in enumerate(series.items()):
            own = rows[rows["series"] == name].set_index(along).reindex(levels)
            bars(axes, np.arange(len(levels)) + dodge(i, len(series), 0.3), own, **style)
        name_ticks(axes, [about.label(along, level) for level in levels])
        axes.set_xlabel(capital(words(about.name(along))))
        measure_axis(axes, measure, about)
        say_if_empty(axes, rows.empty, "Everyone is excluded")
    legend(figure, series)
    return figure, table


def series_of(
    table: pd.DataFrame, factors: list[str], about: DatasetInfo
) -> tuple[list[str], dict[str, Style]]:
    """The line that each row is on, and each line's style. Colour tells the conditions apart, and
    dashes the levels of these factors. Where there are no conditions, those have the colours."""
    cells = [
        ", ".join(f"{words(about.name(it))} {about.label(it, row[it])}" for it in factors)
        for row in table.to_dict("records")
    ]
    if table["condition"].nunique() < 2:
        return cells, styles(cells)
    colours, distinct = condition_styles(table["condition"]), list(dict.fromkeys(cells))
    names, series = [], {}
    for condition, cell in zip(table["condition"], cells, strict=True):
        i = distinct.index(cell)
        own = {"linestyle": DASHES[i % len(DASHES)], "marker": MARKERS[i % len(MARKERS)]}
        names.append(f"{condition}, {cell}" if cell else condition)
        series[names[-1]] = colours[condition] | (own if cell else {})
    return names, series


@declare(
    shows="entropy",
    reads=["about.json", "participants.csv"],
    title="Response entropy and the exclusion cut",
    caption="Each point is a participant. Someone who keeps giving the same few responses has low "
    "entropy, and the dashed line is the lowest entropy that was kept.",
)
def entropy(tables: Tables, about: DatasetInfo) -> Drawn:
    """Each person's entropy against their score, by status."""
    score = (
        "final_accuracy"
        if about.has_targets
        else "mean_reward"
        if about.has_rewards
        else "n_trials"
    )
    table = tables["participants"][["participant", "entropy", score, "status"]]
    others = [each for each in STATUSES if each != "kept"]
    series = {
        it: {"color": "black", "marker": mark} for it, mark in zip(others, "^sxvD+", strict=True)
    }
    series["kept"] = {"color": GREY, "marker": "o"}
    figure, (axes,) = panels(1, size=(3.8, 3))
    key = {}
    for status, rows in table.groupby("status"):
        style: Style = series[status] | {"linestyle": "none"}
        axes.plot(rows["entropy"], rows[score], alpha=0.6, **style)
        key[f"{status if status == 'kept' else f'excluded: {status}'} ({len(rows)})"] = style
    axes.axvline(table.loc[table["status"] == "kept", "entropy"].min(), **GUIDE)
    axes.set(xlabel="Mean response entropy (nats)", ylabel=capital(words(score)))
    if about.has_targets:
        axes.set(ylabel="Proportion correct in the last block", ylim=(-0.04, 1.04))
    legend(figure, key)
    return figure, table
