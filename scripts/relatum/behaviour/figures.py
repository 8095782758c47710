"""What participants did, and what their fitted models do: Figures 5 and D.9."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relatum.behaviour.scores import curve_factors, in_order, ordered
from relatum.behaviour.settings import STATUSES
from relatum.behaviour.style import condition_styles, model_styles
from relatum.core.tables import Tables
from relatum.data.files import kept_people
from relatum.data.info import DatasetInfo
from relatum.report.display import capital
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    GREY,
    GROUPS,
    GUIDE,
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
from relatum.stats.intervals import POSITIVE, SHARE, mean_intervals

LABELS = {
    "accuracy": "Proportion correct",
    "distance_error": "Distance error (scaled)",
    "rt": "Time of correct answers",
}
MOST_ROWS = 12  # of panels
DATA: Style = {"color": "black", "marker": "o"}


def _measure_axis(axes: Axes, measure: str, rows: pd.DataFrame, about: DatasetInfo) -> None:
    unit = f" ({about.rt_unit})" if measure == "rt" and about.rt_unit else ""
    axes.set_ylabel(LABELS[measure] + unit)
    if measure != "rt":
        axes.set_ylim(0, 1.02 if measure == "accuracy" else None)
    say_if_empty(axes, rows.empty, "Everyone is excluded")


def _by_block(axes: Axes, measure: str, rows: pd.DataFrame, about: DatasetInfo) -> None:
    _measure_axis(axes, measure, rows, about)
    axes.set_xlabel("Block")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if names := about.block_names:
        axes.set_xticks(range(1, len(names) + 1), tick_labels(names), **SLANTED)


@declare(
    shows="trials",
    reads=["about.json", "block_means.csv"],
    title="Learning by block",
    caption="Means with 95% intervals over the participants who were kept. Distances are scaled "
    "by the widest axis, and a dashed line is chance. In the form of the paper's Figure 5.",
)
def learning_curves(tables: Tables, about: DatasetInfo) -> Drawn:
    table = tables["block_means"]
    series = condition_styles(table["condition"])
    figure, all_axes = panels(len(about.measures))
    factors = curve_factors(about)
    places = in_order(table[factors].drop_duplicates(), factors)
    places["x"] = range(1, len(places) + 1) if "session" in factors else places["block"]
    for axes, measure in zip(all_axes, about.measures, strict=True):
        rows = table[table["measure"] == measure].merge(places)
        for (condition, *_), curve in rows.groupby(["condition", *factors[:-1]]):
            band(axes, curve["x"], curve, **series[condition])
        for chance in rows.groupby("condition")["chance"].mean().dropna():
            axes.axhline(chance, **GUIDE)
        _by_block(axes, measure, rows, about)
        if "session" in factors:
            middles = places.groupby("session", sort=False)["x"].mean()
            axes.set_xticks(middles, tick_labels(list(middles.index)))
            axes.set_xlabel("Session, with a point for each block")
    sizes = table.groupby("condition")["n"].max()
    legend(figure, {f"{name} (n = {sizes[name]})": style for name, style in series.items()})
    return figure, table


@declare(
    shows="within factors",
    reads=["about.json", "cell_means.csv"],
    title="Means by cell",
    caption="Means with 95% intervals over the participants who were kept. An interval holds the "
    "differences between people too, so two that overlap may still differ within people.",
)
def cell_means(tables: Tables, about: DatasetInfo) -> Drawn:
    """The first within factor runs along the axis, and each between cell has a row of panels."""
    table, (along, *others) = tables["cell_means"], about.within
    levels, cells = (
        ordered(table[along]),
        table.assign(
            series=_cell_names(table, others, about), group=_cell_names(table, about.between, about)
        ),
    )
    series, groups = (
        styles(cells["series"], GROUPS[::-1]),
        list(cells["group"].unique()[:MOST_ROWS]) or [""],
    )
    figure, all_axes = panels(len(groups) * len(about.measures), len(about.measures), (3.1, 2.5))
    for axes, (group, measure) in zip(all_axes, product(groups, about.measures), strict=True):
        rows = cells[(cells["group"] == group) & (cells["measure"] == measure)]
        for i, (name, style) in enumerate(series.items()):
            own = rows[rows["series"] == name].set_index(along).reindex(levels)
            bars(axes, np.arange(len(levels)) + dodge(i, len(series), 0.3), own, **style)
        name_ticks(axes, [about.label(along, level) for level in levels])
        axes.set(title=group, xlabel=capital(about.name(along)))
        _measure_axis(axes, measure, rows, about)
        if measure != "accuracy":
            axes.sharey(all_axes[about.measures.index(measure)])
            axes.autoscale(axis="y")
    legend(figure, series)
    return figure, table


def _cell_names(table: pd.DataFrame, factors: list[str], about: DatasetInfo) -> list[str]:
    return [
        ", ".join(f"{about.name(name)} {about.label(name, row[name])}" for name in factors)
        for row in table.to_dict("records")
    ]


@declare(
    shows="entropy",
    reads=["about.json", "participants.csv"],
    title="Response entropy and the exclusion cut",
    caption="Someone who keeps to a few responses has low entropy. The dashed line is the lowest "
    "entropy that was kept. In the form of the paper's Figure D.9.",
)
def entropy(tables: Tables, about: DatasetInfo) -> Drawn:
    table = tables["participants"][["participant", "entropy", "final_accuracy", "status"]]
    others = [each for each in STATUSES if each != "kept"]
    series = {
        it: {"color": "black", "marker": mark} for it, mark in zip(others, "^sxvD+", strict=True)
    }
    series["kept"] = {"color": GREY, "marker": "o"}
    figure, (axes,) = panels(1, size=(3.8, 3))
    key = {}
    for status, rows in table.groupby("status"):
        style: Style = series[status] | {"linestyle": "none"}
        axes.plot(rows["entropy"], rows["final_accuracy"], alpha=0.6, **style)
        key[f"{status if status == 'kept' else f'excluded: {status}'} ({len(rows)})"] = style
    axes.axvline(table.loc[table["status"] == "kept", "entropy"].min(), **GUIDE)
    axes.set(xlabel="Mean response entropy (nats)", ylabel="Proportion correct in the last block")
    axes.set_ylim(-0.04, 1.04)
    legend(figure, key)
    return figure, table


def curve_panels(
    table: pd.DataFrame, about: DatasetInfo, draw: Callable[[Axes, pd.DataFrame], None]
) -> Figure:
    """One for each condition and each measure that a model predicts, by block."""
    measures = [name for name in about.measures if name != "rt"]
    conditions = list(table["condition"].unique()) or [""]
    figure, all_axes = panels(len(measures) * len(conditions), columns=2, size=(3.1, 2.5))
    for axes, (condition, measure) in zip(all_axes, product(conditions, measures), strict=True):
        rows = table[(table["condition"] == condition) & (table["measure"] == measure)]
        draw(axes, rows)
        axes.set_title(condition)
        _by_block(axes, measure, rows, about)
    return figure


@declare(
    shows="own fits",
    reads=["about.json", "scores.csv", "participants.csv", "predictions.csv"],
    title="Do the fitted models behave like the participants?",
    caption="Each model's expected performance on fresh weights at each participant's fitted "
    "parameters, drawn over the data (black). Bands are 95% intervals over participants.",
)
def predictive_checks(tables: Tables, about: DatasetInfo) -> Drawn:
    people = kept_people(tables["participants"], about)[["participant", "condition"]]
    observed = people.merge(tables["scores"].query("in_means")).assign(model="(data)")
    predicted = observed[["participant", "condition", "block"]].merge(tables["predictions"])
    keys = ["condition", "model", "block"]
    parts = [
        mean_intervals(rows, keys, it, SHARE if it == "accuracy" else POSITIVE).assign(measure=it)
        for rows in (observed.sort_values(keys), predicted.sort_values(["condition", "block"]))
        for it in about.measures
        if it != "rt"
    ]
    table = pd.concat(parts, ignore_index=True)
    table = table.infer_objects()  # with no predictions, their columns are not numeric
    series = model_styles(predicted["model"]) | {"(data)": DATA}

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        for model, style in series.items():
            curve = rows[rows["model"] == model]
            band(axes, curve["block"], curve, **style)

    figure = curve_panels(table, about, draw)
    legend(figure, {name.strip("()"): style for name, style in series.items()})
    return figure, table[["measure", *keys, "n", "mean", "sd", "ci_low", "ci_high"]]
