"""Which model wins, and how firmly."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from relatum.behaviour.figures import condition_styles
from relatum.core.tables import Tables
from relatum.data.info import DatasetInfo
from relatum.modelling.figures import model_styles
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    GREYS,
    GUIDE,
    Drawn,
    bars,
    dodge,
    grouped_bars,
    legend,
    name_ticks,
    say_if_empty,
    styles,
    swatches,
)
from relatum.stats.intervals import mean_intervals


def _wide(rows: pd.DataFrame, series: str, value: str) -> pd.DataFrame:
    """By model, in the table's order."""
    return rows.pivot_table(value, "model", series, "sum", sort=False)


def _count_axis(axes: Axes, rows: pd.DataFrame) -> None:
    axes.set_ylabel("Participants best fitted")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    say_if_empty(axes, rows.empty, "No fits to compare")


@declare(
    shows="fits",
    reads=["about.json", "best_models.csv", "selection.csv"],
    title="Best model by AIC",
    caption="The first panel counts the participants whom each model fits best. If the random "
    "model was fitted, a second shows by how much each then beats guessing, with 95% intervals.",
    leads=True,
)
def best_models(tables: Tables, about: DatasetInfo) -> Drawn:
    """Counts of winners, and their gain over guessing."""
    counts = tables["selection"].query("model_set == 'all' and criterion == 'aic'")
    gains = mean_intervals(tables["best_models"], ["condition", "model"], "aic_gain")
    table = counts[["condition", "model", "wins"]].merge(gains.drop(columns="n"), how="left")
    series, models = condition_styles(table["condition"]), list(table["model"].unique())
    figure, (left, *others) = panels(2 if table["mean"].notna().any() else 1)
    grouped_bars(left, _wide(table, "condition", "wins"), series)
    _count_axis(left, table)
    for right in others:
        for i, (condition, rows) in enumerate(table.groupby("condition")):
            places = rows["model"].map(models.index) + dodge(i, len(series), 0.6)
            bars(right, places, rows, linestyle="none", **series[condition])
        name_ticks(right, models)
        right.set_ylabel("AIC gain over guessing\n(among its winners)")
    legend(figure, swatches(series))
    return figure, table.rename(columns={"mean": "aic_gain"})


@declare(
    shows="fits",
    reads=["about.json", "selection.csv"],
    title="Other ways to compare the models",
    caption="The proportion of participants whom each model fits best by AIC and by BIC, its mean "
    "Akaike weight, and its protected exceedance probability.",
)
def selection(tables: Tables, about: DatasetInfo) -> Drawn:
    """Grouped bars, in a panel for each condition and set of models."""
    table = tables["selection"]
    views = {
        "wins by AIC": ("aic", "share"),
        "wins by BIC": ("bic", "share"),
        "Akaike weight": ("aic", "mean_weight"),
        "protected exceedance": ("aic", "protected_exceedance"),
    }
    series, groups = (
        styles(views, GREYS),
        list(table.groupby(["model_set", "condition"], sort=False)),
    )
    columns = int(np.clip(table["condition"].nunique(), 1, 4))
    figure, all_axes = panels(len(groups), columns, size=(3, 2.6), share=True)
    for axes, ((model_set, condition), rows) in zip(all_axes, groups, strict=False):
        heights = {
            name: rows[rows["criterion"] == criterion].set_index("model")[value]
            for name, (criterion, value) in views.items()
        }
        grouped_bars(axes, pd.DataFrame(heights).reindex(rows["model"].unique()), series)
        axes.set(title=condition + ("" if model_set == "all" else ", without memory"), ylim=(0, 1))
    for axes in all_axes[::columns]:
        axes.set_ylabel("Proportion or probability")
    say_if_empty(all_axes[0], not groups, "No fits to compare")
    legend(figure, swatches(series))
    return figure, table


@declare(
    shows="noisy fits",
    reads=["about.json", "fits.csv", "selection.csv"],
    title="Refitting noise",
    caption="A network starts from random weights, so its best fit is partly luck. The first panel "
    "shows how much the NLL rises when the same parameters are run again with new random numbers, "
    "and the second shows the winners by AIC before and after.",
)
def luck(tables: Tables, about: DatasetInfo) -> Drawn:
    """The rise in NLL with new random numbers, and what it does to the winners."""
    fits = tables["fits"].query("participant_status == 'kept'")
    gaps = (fits["fresh_nll"] - fits["nll"]).round(9)  # or the axis would show rounding noise
    table = mean_intervals(fits.assign(luck=gaps), ["model"], "luck")
    figure, (left, right) = panels(2)
    for i, (model, style) in enumerate(model_styles(table["model"]).items()):
        bars(left, [i], table[table["model"] == model], **style)
    left.axhline(0, **GUIDE)
    name_ticks(left, list(table["model"]))
    left.set_ylabel("Rise in NLL when run again")
    names = {"aic": "as reported", "fresh_aic": "with new random numbers"}
    rows = tables["selection"].query("model_set == 'all' and criterion != 'bic'")
    wins = _wide(rows, "criterion", "wins")
    series = dict(zip(names.values(), ({"color": "#B0B0B0"}, {"color": "#303030"}), strict=True))
    grouped_bars(right, wins.rename(columns=names), series)
    _count_axis(right, rows)
    legend(figure, swatches(series))
    return figure, table.join(wins.add_prefix("wins_"), on="model") if len(wins) else table
