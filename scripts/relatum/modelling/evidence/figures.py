"""What the evidence says of the models and of their parameters, and the checks on that."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from relatum.behaviour.figures import condition_styles
from relatum.core.tables import Tables
from relatum.data.info import DatasetInfo
from relatum.modelling.figures import model_styles
from relatum.report.display import contrast_name, effect_name, words
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    GUIDE,
    Drawn,
    Style,
    bars,
    dodge,
    legend,
    name_ticks,
    say_if_empty,
    stacked,
    unjoined,
)


def _hollow(rows: pd.DataFrame, table: pd.DataFrame) -> Style:
    """For an estimate among everyone, where others are among a model's followers."""
    is_other = (rows["among"] == "everyone").any() and (table["among"] == "followers").any()
    return {"markerfacecolor": "white"} if is_other else {}


def _by_model(axes: Axes, rows: pd.DataFrame, value: str, series: dict[str, Style]) -> None:
    """Points with intervals, side by side for the conditions. A doubtful one is hollow."""
    models = list(rows["model"].unique())
    for i, (condition, style) in enumerate(series.items()):
        for doubted, own in rows[rows["condition"] == condition].groupby(rows["status"] != "ok"):
            places = own["model"].map(models.index) + dodge(i, len(series), 0.6)
            face = {"markerfacecolor": "white"} if doubted else {}
            bars(axes, places, own, value, linestyle="none", **style, **face)
    name_ticks(axes, models)


@declare(
    shows="evidence",
    reads=["about.json", "evidence/shares.csv", "evidence/winners.csv"],
    title="Which model do the data favour?",
    caption="The first panel shows the model frequencies with 95% credible intervals, and a "
    "dashed line where all would be equal. In the second, each point is a participant, and shows "
    "how far their best model leads the next. Below the dashed line, a Bayes factor of 3, the "
    "lead is weak.",
)
def model_shares(tables: Tables, about: DatasetInfo) -> Drawn:
    """Model frequencies, and each participant's Bayes factor."""
    table, won = tables["shares"], tables["winners"].dropna(subset="log_bayes_factor")
    series, models = condition_styles(table["condition"]), list(table["model"].unique())
    figure, (left, right) = panels(2)
    _by_model(left, table, "share", series)
    left.axhline(1 / max(len(models), 1), **GUIDE)
    left.set(ylabel="Model frequency", ylim=(0, 1.02))
    say_if_empty(left, table["share"].isna().all(), "The estimates are unreliable")
    for i, (condition, style) in enumerate(series.items()):
        own = won[won["condition"] == condition]
        spread = (np.arange(len(own)) * 0.618 % 1 - 0.5) * 0.6 + 0.5
        places = own["model"].map(models.index) + 0.8 * ((i + spread) / len(series) - 0.5)
        right.plot(places, own["log_bayes_factor"], linestyle="none", alpha=0.6, **style)
    right.axhline(np.log(3), **GUIDE)
    right.set_yscale("symlog", linthresh=5, linscale=2)
    right.set(
        ylabel="Log Bayes factor of the winner", ylim=(0, 1.2 * max([*won["log_bayes_factor"], 2]))
    )
    right.set_yticks([it for it in (0, 1, 2, 3, 5, 10, 30, 100, 1000) if it < right.get_ylim()[1]])
    right.yaxis.set_major_formatter("{x:g}")
    name_ticks(right, models)
    if 0 < len(won) < len(tables["winners"]):
        right.set_title(f"The {len(won):,} of {len(tables['winners']):,} with reliable estimates")
    say_if_empty(right, won.empty, "No winner is named")
    legend(figure, unjoined(series))
    points = won[["condition", "model", "log_bayes_factor"]].sort_values("log_bayes_factor")
    return figure, stacked(table.assign(panel="frequencies"), points.assign(panel="participants"))


@declare(
    shows="evidence",
    reads=["about.json", "evidence/population.csv"],
    title="Population means of the parameters",
    caption="From a hierarchical model, with 95% intervals, among those who follow each model. A "
    "hollow point is the mean if everyone followed that model, where too few clearly do to be "
    "described apart. Dashed lines are the ends of the range.",
)
def population(tables: Tables, about: DatasetInfo) -> Drawn:
    """A panel for each parameter."""
    table = tables["population"]
    series = condition_styles(table["condition"])
    groups = list(table.dropna(subset="mean").groupby(["model", "parameter"], sort=False))
    figure, all_axes = panels(len(groups), 4, size=(1.9, 2.0))
    for axes, ((model, parameter), rows) in zip(all_axes, groups, strict=False):
        for i, (condition, style) in enumerate(series.items()):
            own = rows[rows["condition"] == condition]
            bars(axes, [i] * len(own), own, **style, **_hollow(own, table))
        low, high = rows[["prior_low", "prior_high"]].iloc[0]
        for end in (low, high):
            axes.axhline(end, **GUIDE)
        if 0 < 50 * low < high:
            axes.set_yscale("log")
            axes.minorticks_off()
            axes.yaxis.set_major_formatter("{x:g}")
        axes.set(xticks=[], xlim=(-0.5, len(series) - 0.5))
        axes.set_title(f"{model}\n{parameter}")
    say_if_empty(all_axes[0], not groups, "No parameter to show")
    legend(figure, unjoined(series))
    return figure, table


@declare(
    shows="effects",
    reads=["about.json", "evidence/effects.csv"],
    title="Effects on the parameters",
    caption="Differences in each parameter's population mean, in its own units, with 95% credible "
    "intervals. An effect is clear if its interval leaves out 0 (dashed). A hollow point is the "
    "effect if everyone followed that model.",
)
def effects(tables: Tables, about: DatasetInfo) -> Drawn:
    """A panel for each parameter, and a row for each contrast."""
    table = tables["effects"]
    groups = list(table.dropna(subset="difference").groupby(["model", "parameter"], sort=False))
    series, most = model_styles(table["model"]), max((len(it) for _, it in groups), default=1)
    figure, all_axes = panels(len(groups), 2, size=(3.6, 1.1 + 0.42 * most))
    for axes, ((model, parameter), rows) in zip(all_axes, groups, strict=False):
        places, style = np.arange(len(rows)), series[model]
        axes.hlines(places, rows["difference_low"], rows["difference_high"], style["color"])
        axes.plot(rows["difference"], places, linestyle="none", **style, **_hollow(rows, table))
        axes.axvline(0, **GUIDE)
        names = (
            f"{effect_name(it.term)}\n{fill(contrast_name(it.contrast), 28)}"
            for it in rows.itertuples()
        )
        axes.set_yticks(places, list(names))
        axes.set(title=model, xlabel=f"Difference in {parameter}", ylim=(len(rows) - 0.5, -0.5))
    say_if_empty(all_axes[0], not groups, "No effect has an estimate")
    return figure, table


@declare(
    shows="evidence",
    reads=["about.json", "evidence/prediction.csv"],
    title="Held-out prediction",
    caption="How much better than guessing (dashed) each model predicts choices that it was not "
    "given, from the choices before them. Means over participants, with 95% intervals. A hollow "
    "point has many unreliable scores.",
)
def held_out(tables: Tables, about: DatasetInfo) -> Drawn:
    """A panel for each kind of held-out trial."""
    table = tables["prediction"]
    series, groups = condition_styles(table["condition"]), list(table.groupby("trials"))[::-1]
    figure, all_axes = panels(len(groups))
    for axes, (trials, rows) in zip(all_axes, groups, strict=False):
        _by_model(axes, rows, "gain", series)
        axes.axhline(0, **GUIDE)
        axes.set(title=words(trials).capitalize(), ylabel="Gain in log probability")
    say_if_empty(all_axes[0], not groups, "Needs two blocks,\nor generalisation trials")
    legend(figure, unjoined(series))
    return figure, table


@declare(
    shows="evidence",
    reads=["about.json", "evidence/prior_check.csv"],
    title="Does the leader depend on the ranges?",
    caption="A model can lose just because its parameters were given wide ranges. Each point "
    "halves one or all of the ranges of the model on the axis, in the way that suits it best, and "
    "shows the model frequency of whichever model then leads. The dashed line is that with no "
    "change.",
)
def prior_check(tables: Tables, about: DatasetInfo) -> Drawn:
    """A panel for each condition."""
    table = tables["prior_check"]
    series, groups = model_styles(table["leader"]), list(table.groupby("condition"))
    figure, all_axes = panels(len(groups), 2, share=True)
    for axes, (condition, rows) in zip(all_axes, groups, strict=False):
        changed = rows[1:]
        models, within = list(changed["model"].unique()), changed.groupby("model")["share"]
        offsets = (within.cumcount() + 0.5) / within.transform("size") - 0.5
        for leader, own in changed.groupby("leader"):
            places = own["model"].map(models.index) + 0.7 * offsets[own.index]
            axes.plot(places, own["share"], linestyle="none", **series[leader])
        axes.axhline(rows["share"].iloc[0], **GUIDE)
        name_ticks(axes, models)
        axes.set(title="" if condition == "all" else condition, ylim=(0, 1.05))
        axes.set(xlabel="Model whose ranges are halved", ylabel="Frequency of the leading model")
    say_if_empty(
        all_axes[0],
        table["model"].isna().all(),
        "Needs reliable model frequencies,\nand a range to change",
    )
    legend(figure, unjoined({f"{name} leads": it for name, it in series.items()}))
    return figure, table
