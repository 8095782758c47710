"""The impostor test."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from relatum.behaviour.figures import LABELS
from relatum.core.tables import Tables
from relatum.modelling.figures import DATA, model_styles
from relatum.modelling.impostors.settings import CRITERIA
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import Drawn, band, legend, name_ticks, swatches


@declare(
    shows="impostors",
    reads=["impostors/wins.csv"],
    title="Would an impostor have won too?",
    caption="The first bar of each panel shows which models win for this data set. Each other bar "
    "shows which win for simulated people who follow that rival and are just as accurate. A gap at "
    "the top stands for people with no clear result.",
)
def impostor_wins(tables: Tables) -> Drawn:
    """Stacked shares of winners, in a panel for each criterion and condition."""
    table = tables["wins"]
    series = model_styles(table["model"])
    criteria, conditions = table["criterion"].unique(), table["condition"].unique()
    count, columns = len(criteria) * len(conditions), min(len(conditions), 4)
    figure, all_axes = panels(count, columns, size=(3, 2.0), share=True)
    for axes, (criterion, condition) in zip(all_axes, product(criteria, conditions), strict=False):
        rows = table[(table["criterion"] == criterion) & (table["condition"] == condition)]
        real = rows.drop_duplicates("model").assign(generator="the data set")
        both = pd.concat([real.assign(share=real["data_share"]), rows])
        shares = both.pivot_table("share", "generator", "model", sort=False)
        for model, bottom in (shares.cumsum(axis=1) - shares).items():
            places = np.arange(len(shares))
            axes.bar(places, shares[model], 0.75, bottom, color=series[model]["color"])
        axes.axvline(0.5, color="black", linewidth=0.8)
        name_ticks(axes, list(shares.index))
        axes.set(title=f"{condition}, by {CRITERIA[criterion]}", ylim=(0, 1))
    for axes in all_axes[::columns]:
        axes.set_ylabel("Proportion won")
    legend(figure, swatches({f"{name} wins": style for name, style in reversed(series.items())}))
    return figure, table


@declare(
    shows="impostors",
    reads=["impostors/accuracy.csv"],
    title="How well the impostors pass",
    caption="The accuracy of each rival's simulated people, with 95% intervals, beside that of the "
    "data set's own (black). A rival that cannot reach it is a weak test.",
)
def impostor_accuracy(tables: Tables) -> Drawn:
    """Accuracy by block, in a panel for each condition."""
    table = tables["accuracy"]
    series, groups = model_styles(table["generator"]), list(table.groupby("condition"))
    figure, all_axes = panels(len(groups), 2, share=True)
    for axes, (condition, rows) in zip(all_axes, groups, strict=False):
        for generator, curve in rows.groupby("generator"):
            band(axes, curve["block"], curve, "accuracy", **series[generator])
        real = rows.drop_duplicates("block").sort_values("block")
        axes.plot(real["block"], real["data_accuracy"], **DATA)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(title=condition, xlabel="Block", ylabel=LABELS["accuracy"], ylim=(0, 1.02))
    legend(figure, series | {"the data set": DATA})
    return figure, table
