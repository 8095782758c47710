"""Pathways at each change of rule, and in conditions that branch from the same networks."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relatum.adaptation.analysis.pathways import reversals
from relatum.adaptation.design.columns import symbol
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
from relatum.adaptation.figures.pathways import (
    FRACTION,
    by_likelihood,
    fraction_curves,
    with_curves,
    without_least_squares,
)
from relatum.core.tables import Tables
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import GUIDE, Drawn, bars, legend, say_if_empty, styles


@declare(
    shows="changes",
    reads=["change_pathways.csv", "change_thresholds.csv"],
    title="Pathways at each reversal",
    caption="The proportion of networks that changed their expectation, among those that had "
    "learnt the rule before a reversal and learnt the one after it. Bars are 95% Wilson "
    "intervals, and a solid curve is the fit.",
)
def changes(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the share of each pathway at every reversal."""
    table, fits = reversals(tables["change_pathways"]), tables["change_thresholds"]
    if not 0 < table["phase"].nunique() <= MOST_PHASES or not varied(experiment):
        figure, all_axes = _over_phases(
            table, "fraction_relational", varied(experiment), experiment
        )
        for axes in all_axes:
            axes.axhline(0.5, **GUIDE)
            axes.set_ylim(-0.04, 1.04)
    else:
        series = styles(describe(table, layout(experiment)[1]))
        groups = list(table.groupby(["feature", "phase"]))
        figure, all_axes = panels(len(groups), size=(3.8, 3), share=True)
        for axes, ((feature, phase), rows) in zip(all_axes, groups, strict=True):
            fraction_curves(
                axes, {"feature": feature, "phase": phase}, rows, fits, series, experiment
            )
        legend(figure, series)
    all_axes[0].set_ylabel(FRACTION)
    return figure, with_curves(table, fits)


@declare(
    shows="several reversals",
    reads=["change_thresholds.csv"],
    title="The threshold at each reversal",
    caption="The threshold between the two pathways, with its 95% likelihood interval, by the "
    "phase that the reversal leads into.",
)
def change_thresholds(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the threshold by reversal."""
    table = tables["change_thresholds"]
    figure, all_axes = _over_phases(
        by_likelihood(table), "threshold", layout(experiment)[1], experiment
    )
    all_axes[0].set_ylabel(f"Threshold of {symbol(str(experiment.threshold_over))}")
    return figure, without_least_squares(table)


def _over_phases(
    table: pd.DataFrame, value: str, by: list[str], experiment: Experiment
) -> tuple[Figure, list[Axes]]:
    series = styles(describe(table, by))
    figure, all_axes = panels(len(experiment.features), size=(4.5, 3), share=True)
    for axes, feature in zip(all_axes, experiment.features, strict=True):
        rows = table[table["feature"] == feature]
        axes.update_datalim([(phase, 0) for phase in rows["phase"]], updatey=False)
        for label, curve in split(rows, by):
            bars(axes, *along(curve, "phase", experiment), value, **series[label])
        axes.set_title(feature)
        set_grid_axis(axes, "phase", experiment)
        axes.set_xlabel("Phase that the reversal leads into")
        say_if_empty(axes, rows[value].isna().all(), "Nothing to show: the table says why")
    legend(figure, series)
    return figure, all_axes


@declare(
    shows="conditions",
    reads=["conditions.csv"],
    title="Conditions, network by network",
    caption=(
        "The proportion that changed their expectation in one condition minus that in another, "
        "over the same networks, with Newcombe's 95% interval for paired proportions."
    ),
)
def conditions(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the paired differences between conditions."""
    table = tables["conditions"]
    across, others = layout(experiment)
    names = [name for name in (across, *others) if name and name != "condition"]
    across, by = (names[0] if names else None), [*names[1:], "two conditions"]
    rows = table.assign(**{"two conditions": table["condition"] + " − " + table["other"]}).dropna(
        subset=names
    )
    series = styles(describe(rows, by))
    line = "-" if is_scale(across, experiment) else "none"
    figure, all_axes = panels(len(experiment.features), size=(3.8, 3), share=True)
    for axes, (feature, own) in zip(all_axes, split(rows, ["feature"]), strict=True):
        for i, (label, curve) in enumerate(split(own, by)):
            places = along(curve, across, experiment, (i, len(series)))
            bars(axes, *places, "difference", linestyle=line, **series[label])
        axes.axhline(0, **GUIDE)
        axes.set(title=feature, ylim=(-1.04, 1.04))
        set_grid_axis(axes, across, experiment)
        say_if_empty(axes, not own["n"].any(), "No network has a pathway in both")
    all_axes[0].set_ylabel("Difference in the proportion that changed expectation")
    legend(figure, series)
    return figure, table
