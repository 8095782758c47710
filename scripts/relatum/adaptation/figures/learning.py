"""How well and how fast networks learn: Figures 2 and 3, and learning times."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.figures.axes import (
    MOST_PHASES,
    along,
    describe,
    is_scale,
    layout,
    set_grid_axis,
    split,
    varied,
)
from relatum.core.tables import Tables
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    COLOURS,
    GREYS,
    GUIDE,
    MARKERS,
    Drawn,
    Style,
    band,
    bars,
    legend,
    styles,
)
from relatum.stats.intervals import SHARE, mean_intervals

MOST_TRACES = 6


@declare(
    shows="phase ends alone",
    reads=["networks.csv"],
    title="Accuracy at the end of each phase",
    caption="The proportion of new pairs put in the right order, with 95% intervals over "
    "networks. The dashed line is chance. In the form of the paper's Figure 2b.",
)
def accuracy(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the mean accuracy at the end of each phase."""

    def finish(axes: Axes) -> None:
        axes.axhline(0.5, **GUIDE)
        axes.set(ylabel="Accuracy at the end of the phase", ylim=(-0.02, 1.02))

    return _by_phase(tables["networks"], "accuracy", SHARE, experiment, finish)


@declare(
    shows="learning times",
    reads=["learning_times.csv"],
    title="Learning time",
    caption="Pairs from the start of each phase until the criterion is first passed, with 95% "
    "intervals over the networks that passed it.",
)
def learning_time(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the mean number of pairs to the criterion."""

    def finish(axes: Axes) -> None:
        axes.set(ylabel=f"Pairs until accuracy exceeds {experiment.criterion:g}", ylim=(0, None))

    longest = max(
        it.pairs for _, cell in ResolvedExperiment(experiment, 0).cells() for it in cell.phases
    )
    rows = tables["learning_times"]
    return _by_phase(rows, "pairs_to_criterion", (0, longest), experiment, finish)


def _series(table: pd.DataFrame, by: list[str]) -> dict[str, Style]:
    """A cell keeps the colour that it has elsewhere, and its phases differ by their marks."""
    if by == ["phase"]:
        return styles(describe(table, by), GREYS)
    if "phase" not in by:
        return styles(describe(table, by))
    cells = describe(table, by[:-1])
    looks, rows = styles(cells), zip(describe(table, by), cells, table["phase"], strict=True)
    return {name: looks[cell] | {"marker": MARKERS[phase - 1]} for name, cell, phase in rows}


def _by_phase(
    rows: pd.DataFrame,
    value: str,
    within: tuple[float, float],
    experiment: Experiment,
    finish: Callable[[Axes], None],
) -> Drawn:
    table = mean_intervals(rows, ["feature", *experiment.factors, "phase"], value, within)
    phases = rows["phase"].max()
    across, by = layout(experiment)
    if phases > MOST_PHASES or not varied(experiment):
        across, by = "phase", varied(experiment)
    elif phases > 1:
        by = [*by, "phase"]
    series = _series(table, by)
    line = "-" if is_scale(across, experiment) else "none"
    size = (5.5, 3) if phases > MOST_PHASES else (3.8, 3)
    figure, all_axes = panels(len(experiment.features), size=size, share=True)
    for axes, (feature, own) in zip(all_axes, split(table, ["feature"]), strict=True):
        for i, (label, curve) in enumerate(split(own, by)):
            x, curve = along(curve, across, experiment, (i, len(series)))
            bars(axes, x, curve, linestyle=line, **series[label])
        axes.set_title(feature)
        set_grid_axis(axes, across, experiment)
    for axes in all_axes:
        finish(axes)
    legend(figure, series)
    return figure, table


@declare(
    shows="whole course",
    reads=["course.csv"],
    title="The course of learning",
    caption="Test accuracy after every batch, with 95% intervals over networks. The dashed line "
    "is chance, and a dotted line is a new phase. A gradual change is tested throughout under the "
    "rule at which it ends. In the form of the paper's Figures 2a and 3b.",
    leads=True,
)
def course(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the learning curves."""
    by = varied(experiment)
    keys = ["feature", *experiment.factors, "phase", "pairs_seen"]
    table = mean_intervals(tables["course"], keys, "accuracy", SHARE)
    series = {
        label: {"color": look["color"]} for label, look in styles(describe(table, by)).items()
    }
    figure, all_axes = panels(len(experiment.features), 1, (5.5, 2.5))
    for axes, (feature, rows) in zip(all_axes, split(table, ["feature"]), strict=True):
        for label, curve in split(rows, by):
            band(axes, curve["pairs_seen"], curve, **series[label])
            _mark_phases(axes, curve)
        axes.axhline(0.5, **GUIDE)
        axes.set(title=feature, xlabel="Pairs seen", ylabel="Accuracy", ylim=(-0.02, 1.02))
    legend(figure, series)
    return figure, table


@declare(
    shows="whole course",
    reads=["course.csv"],
    title="Single networks",
    caption="The representation's difference ΔZ and the expectation θ, for the first network that "
    "settled at each of the two stable solutions (dashed). In the form of the paper's Figures 2c, "
    "2d and 3c.",
)
def traces(tables: Tables, experiment: Experiment) -> Drawn:
    """In each cell, the first network to end phase 1 at each of the two fixed points."""
    cells = list(split(tables["course"], ["feature", *varied(experiment)]))
    examples = []
    for title, rows in cells[:MOST_TRACES]:
        settled = rows[rows["phase"] == 1].drop_duplicates("network", keep="last")
        for network in settled.groupby(settled["theta"] > 0)["network"].first()[::-1]:
            examples.append((f"{title}, network {network}", rows[rows["network"] == network]))
    figure, all_axes = panels(len(examples), 2, (3.3, 2.2), share=True)
    for axes, (title, rows) in zip(all_axes, examples, strict=True):
        axes.plot(rows["pairs_seen"], rows["delta_z_current"], color=COLOURS[1])
        axes.plot(rows["pairs_seen"], rows["theta"], color=COLOURS[0])
        r_squared = rows["r_squared"].iloc[0] if "r_squared" in rows else experiment.r_squared
        for sign in (1, -1):
            axes.axhline(sign * np.sqrt(r_squared / 2), **GUIDE)
        _mark_phases(axes, rows)
        axes.set(title=title, xlabel="Pairs seen", ylabel="ΔZ and θ")
    if len(cells) > MOST_TRACES:
        figure.suptitle(f"The first {MOST_TRACES} of {len(cells)} cells; course.csv has all")
    legend(figure, {"ΔZ, current rule": {"color": COLOURS[1]}, "θ": {"color": COLOURS[0]}})
    return figure, pd.concat(rows for _, rows in examples)


def _mark_phases(axes: Axes, rows: pd.DataFrame) -> None:
    marked = {np.ravel(line.get_xdata())[0] for line in axes.lines if line.get_linestyle() == ":"}
    for start in set(rows.groupby("phase")["pairs_seen"].min().iloc[1:]) - marked:
        axes.axvline(start, **GUIDE).set_linestyle(":")
