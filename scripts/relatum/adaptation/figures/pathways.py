"""Which pathway networks take: Figures 4 to 6, for any grid."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from relatum.adaptation.analysis.display import THRESHOLD
from relatum.adaptation.analysis.pathways import among_learners
from relatum.adaptation.analysis.settings import grid_of
from relatum.adaptation.analysis.thresholds import realised
from relatum.adaptation.design.columns import symbol
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.figures.axes import along, describe, is_scale, layout, set_grid_axis, split
from relatum.core.tables import Tables
from relatum.report.apa import estimates
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    GREY,
    GUIDE,
    Drawn,
    Style,
    bars,
    legend,
    say_if_empty,
    stacked,
    styles,
    tick_labels,
)
from relatum.stats import midpoints

PUBLISHED_THRESHOLD = 0.34
MOST_MAPS = 12
FRACTION = "Proportion that changed expectation"
LEAST_SQUARES = ["threshold", "ci_low", "ci_high", "slope", "status", "n"]
LIKELIHOOD = {"ml_threshold": "threshold", "ml_ci_low": "ci_low", "ml_ci_high": "ci_high"}


@declare(
    shows="pathways",
    reads=["pathways.csv", "thresholds.csv"],
    title="Expectation or representation?",
    caption="Of the networks that learnt, the proportion that adapted by changing their "
    "expectation; the others changed their representation. Bars are 95% Wilson intervals. A solid "
    "line is the fitted curve, and the threshold is where it crosses one half. A dotted line joins "
    "points that have no fit. In the form of the paper's Figure 4.",
    leads=True,
)
def pathways(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the share of each pathway along the grid, with the fitted curves."""
    table, fits = among_learners(tables["pathways"]), tables["thresholds"]
    series = styles(describe(table, layout(experiment)[1]))
    figure, all_axes = panels(len(experiment.features), size=(3.8, 3), share=True)
    for axes, (feature, rows) in zip(all_axes, split(table, ["feature"]), strict=True):
        fraction_curves(axes, {"feature": feature}, rows, fits, series, experiment)
    all_axes[0].set_ylabel(FRACTION)
    legend(figure, series)
    return figure, with_curves(table, fits)


def without_least_squares(fits: pd.DataFrame) -> pd.DataFrame:
    """The thresholds as every figure shows them."""
    return fits.drop(columns=LEAST_SQUARES, errors="ignore")


def with_curves(counts: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """A figure's points, and then a row for each curve that is fitted to them."""
    curves = without_least_squares(fits.dropna(subset="ml_threshold"))
    return stacked(counts, curves) if len(curves) else counts


def by_likelihood(fits: pd.DataFrame) -> pd.DataFrame:
    """With its values under the plain names, which in the file are those of least squares."""
    return fits.drop(columns=list(LIKELIHOOD.values())).rename(columns=LIKELIHOOD)


def fraction_curves(
    axes: Axes,
    panel: dict[str, Any],
    rows: pd.DataFrame,
    fits: pd.DataFrame,
    series: dict[str, Style],
    experiment: Experiment,
) -> None:
    """The relational fractions along the grid, with the curve of each series that has one. `panel`
    says which of all the `fits` belong here."""
    texts, title = estimates(fits[list(THRESHOLD)]), f"Rule about {panel['feature']}"
    title += f", into phase {panel['phase']}" if "phase" in panel else ""
    fits = fits[(fits[list(panel)] == pd.Series(panel)).all(axis=1)]
    across, others = layout(experiment)
    has_scale = is_scale(across, experiment)
    fitted = dict(split(fits.dropna(subset="ml_threshold"), others)) if has_scale else {}
    for i, (label, curve) in enumerate(split(rows, others)):
        x, curve = along(curve, across, experiment, (i, len(series)))
        if has_scale and grid_of(experiment).rounded and across == experiment.threshold_over:
            x = realised(curve["feature"].iloc[0], x.to_numpy())
        line = ":" if has_scale and label not in fitted else "none"
        bars(axes, x, curve, "fraction_relational", linestyle=line, **series[label])
        if label in fitted:
            fit = fitted[label].iloc[0]
            fine = np.linspace(fit["ml_from"], fit["ml_to"], 400)
            shares = midpoints.curve(fine, *fit[["ml_slope", "ml_threshold", "ml_power"]])
            axes.plot(fine, shares, color=series[label]["color"])
            if not others:
                axes.axvline(fit["ml_threshold"], **GUIDE)
                title += f"\nThreshold {texts[fit.name]}"
    axes.axhline(0.5, **GUIDE)
    axes.set(title=title, ylim=(-0.04, 1.04))
    set_grid_axis(axes, across, experiment)
    say_if_empty(axes, rows["fraction_relational"].isna().all(), "No network has a pathway")


@declare(
    shows="pathways over several names",
    reads=["pathways.csv"],
    title="Pathways over the grid",
    caption="Of the networks that learnt, the proportion that changed their expectation, in each "
    "cell. In the form of the paper's Figure 5.",
)
def pathway_map(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw that share over two factors."""
    table = among_learners(tables["pathways"])
    x, (y, *rest) = str(experiment.threshold_over), layout(experiment)[1]
    is_word = y in experiment.text_columns
    table["y place"] = table[y].map(experiment.factors[y].index) if is_word else table[y]
    maps = list(split(table, ["feature", *rest]))
    figure, all_axes = panels(min(len(maps), MOST_MAPS), size=(3.8, 3.5), share=True)
    look: Style = {
        "cmap": "cividis",
        "vmin": 0,
        "vmax": 1,
        "s": 45,
        "edgecolors": GREY,
        "linewidths": 0.3,
    }
    key = {
        "mostly expectation": {"marker": "^", "color": GREY, "linestyle": "none"},
        "otherwise": {"marker": "s", "color": GREY, "linestyle": "none"},
    }
    for axes, (title, rows) in zip(all_axes, maps, strict=False):
        fraction = rows["fraction_relational"]
        for marker, chosen in (("^", fraction > 0.5), ("s", fraction <= 0.5)):
            marks = axes.scatter(
                rows[x][chosen], rows["y place"][chosen], c=fraction[chosen], marker=marker, **look
            )
        axes.update_datalim(rows[[x, "y place"]].to_numpy())
        if is_word:
            names = experiment.factors[y]
            axes.set(
                yticks=range(len(names)),
                yticklabels=tick_labels(names),
                ylim=(-0.5, len(names) - 0.5),
            )
        if (
            experiment.paradigm() == "two_rules"
            and {x, y} == {*experiment.rule_names()}
            and rows[x].min() > 0
        ):
            heights = axes.get_ylim()
            fine = np.linspace(rows[x].min(), rows[x].max(), 200)
            axes.plot(fine, PUBLISHED_THRESHOLD**2 / fine, color="black")
            axes.plot(fine, fine, **GUIDE)
            axes.set_ylim(heights)
            key[f"published: product = {PUBLISHED_THRESHOLD}²"] = {"color": "black"}
        axes.set(title=title, ylabel=symbol(y))
        set_grid_axis(axes, x, experiment)
    if len(maps) > MOST_MAPS:
        figure.suptitle(f"The first {MOST_MAPS} of {len(maps)} maps; the table has all")
    figure.colorbar(marks, ax=all_axes, label=FRACTION, shrink=0.8)
    legend(figure, key)
    return figure, table.drop(columns="y place")


@declare(
    shows="pathways over several names",
    reads=["thresholds.csv"],
    title="How the threshold moves",
    caption="The threshold between the two pathways, with its 95% likelihood interval. In the "
    "form of the paper's Figure 6.",
)
def thresholds(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the threshold against another factor."""
    table = by_likelihood(tables["thresholds"])
    over, (x, *rest) = str(experiment.threshold_over), layout(experiment)[1]
    series = styles(describe(table, rest))
    figure, all_axes = panels(len(experiment.features), size=(3.8, 3), share=True)
    for axes, (feature, rows) in zip(all_axes, split(table, ["feature"]), strict=True):
        for i, (label, curve) in enumerate(split(rows, rest)):
            if is_scale(x, experiment):
                for _, side in curve.groupby(curve[x] < 0):
                    bars(axes, *along(side, x, experiment), "threshold", **series[label])
            else:
                places = along(curve, x, experiment, (i, len(series)))
                bars(axes, *places, "threshold", linestyle="none", **series[label])
        missing = int(rows["threshold"].isna().sum())
        axes.set_title(f"{feature} (none found on the grid for {missing})" if missing else feature)
        set_grid_axis(axes, x, experiment)
        say_if_empty(axes, missing == len(rows), "No threshold was found on the grid")
        if experiment.paradigm() == "intermediate":
            axes.axhline(PUBLISHED_THRESHOLD, **GUIDE)
    if experiment.paradigm() == "intermediate":
        series["published, direct reversal"] = {"color": GREY, "linestyle": "--"}
    all_axes[0].set_ylabel(f"Threshold of {symbol(over)}")
    legend(figure, series)
    return figure, without_least_squares(tables["thresholds"])
