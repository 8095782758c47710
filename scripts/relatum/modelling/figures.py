"""What the figures of models share, and the fitted models' behaviour beside people's."""

from collections.abc import Callable, Iterable
from itertools import cycle, product

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relatum.behaviour.figures import block_axis
from relatum.behaviour.scores import LIMITS, stack_measures
from relatum.core.tables import Tables
from relatum.data.files import kept_people
from relatum.data.info import DatasetInfo
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import COLOURS, SERIES, Drawn, Style, band, legend, say_if_empty
from relatum.stats.intervals import mean_intervals

# Okabe and Ito's, and then those of Paul Tol's that lie furthest from them.
PALETTE = (*COLOURS, "#332288", "#882255", "#999933", "#AA4499", "#88CCAA", "#8C510A")
MARKERS = "osD^vPXph*<>"
DATA: Style = {"color": "black", "marker": "o"}


def model_styles(models: Iterable[str]) -> dict[str, Style]:
    """Each model's colour and marker, the same in every figure. None has the data's black."""
    names = list(dict.fromkeys(models))
    every = [*SERIES.get(), *sorted(set(names) - set(SERIES.get()))]
    more = mpl.colormaps["turbo"](np.linspace(0.1, 0.9, max(len(every) - len(PALETTE), 0)))
    looks = zip([*PALETTE, *map(mpl.colors.to_hex, more)], cycle(MARKERS))
    found = {name: {"color": c, "marker": m} for name, (c, m) in zip(every, looks, strict=False)}
    return {name: found[name] for name in names}


def curve_panels(
    table: pd.DataFrame, about: DatasetInfo, draw: Callable[[Axes, pd.DataFrame], None]
) -> Figure:
    """A panel by block for each condition, and each measure that the table has."""
    measures = [it for it in about.measures if it in set(table["measure"])] or about.measures[:1]
    conditions = list(table["condition"].unique()) or [""]
    figure, all_axes = panels(len(measures) * len(conditions), columns=2, size=(3.1, 2.5))
    for axes, (condition, measure) in zip(all_axes, product(conditions, measures), strict=False):
        rows = table[(table["condition"] == condition) & (table["measure"] == measure)]
        draw(axes, rows)
        axes.set_title("" if condition == "all" else condition)
        block_axis(axes, measure, about)
    say_if_empty(all_axes[0], table.empty, "Nothing to compare")
    return figure


@declare(
    shows="own fits",
    reads=["about.json", "scores.csv", "participants.csv", "predictions.csv"],
    title="Do the fitted models behave like the participants?",
    caption="Each model did the task again with each participant's fitted parameters. A good model "
    "stays close to the data (black). Bands are 95% intervals over participants.",
)
def predictive_checks(tables: Tables, about: DatasetInfo) -> Drawn:
    """Predicted and observed means by block."""
    people = kept_people(tables["participants"], about)[["participant", "condition"]]
    observed = people.merge(tables["scores"].query("in_means")).assign(model="(data)")
    predicted = observed[["participant", "condition", "block"]].merge(tables["predictions"])
    keys = ["condition", "model", "block"]
    parts = [
        mean_intervals(rows, keys, it, LIMITS[it]).assign(measure=it)
        for rows in (observed.sort_values(keys), predicted.sort_values(["condition", "block"]))
        for it in about.measures
        if it in predicted
    ]
    table = stack_measures(parts, [*keys, "n", "mean", "sd", "ci_low", "ci_high"])
    table = table.infer_objects()  # with no predictions, their columns are not numeric
    series = model_styles(predicted["model"]) | {"(data)": DATA}

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        for model, style in series.items():
            curve = rows[rows["model"] == model]
            band(axes, curve["block"], curve, **style)

    figure = curve_panels(table, about, draw)
    legend(figure, {name.strip("()"): style for name, style in series.items()})
    return figure, table
