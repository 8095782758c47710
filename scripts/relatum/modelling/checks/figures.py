"""The figure of the posterior predictive checks."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from relatum.behaviour.curves import MOST_MARKED
from relatum.behaviour.figures import MOST_ROWS, block_axis, measure_axis
from relatum.behaviour.scores import ordered
from relatum.core.tables import Tables
from relatum.data.info import DatasetInfo
from relatum.modelling.checks.tables import STAYS, every_band
from relatum.modelling.figures import DATA, model_styles
from relatum.report.display import capital, words
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    Drawn,
    Style,
    band,
    bars,
    dodge,
    legend,
    name_ticks,
    say_if_empty,
)

AFTER = dict(zip(STAYS, ("Win", "Loss"), strict=True))


@declare(
    shows="evidence",
    reads=["about.json", "evidence/predictive.csv", "evidence/predictive_curves.csv"],
    title="Posterior predictive bands",
    caption="Where the cohort's mean would fall, 95 times in 100, if each participant did the task "
    "again as a learner from that model's posterior. The data are black. A dotted line rests on "
    "unreliable posteriors. Where other choices have no known reward, each is predicted from "
    "the person's own choices before it. Past 24 panels, the CSV has the rest.",
)
def posterior_predictive(tables: Tables, about: DatasetInfo) -> Drawn:
    """A panel for staying, and for each measure along the blocks, curves and within factors."""
    table = every_band(tables)
    is_stay, series = table["measure"].isin(STAYS), model_styles(table["model"])
    named = table.assign(at=table["at"].mask(is_stay, table["measure"].map(AFTER)))
    keys = ["along", "within", "condition", table["measure"].mask(is_stay, "stay")]
    groups = sorted(named.groupby(keys, sort=False), key=lambda it: (it[0][1] != "", it[0][0]))
    figure, all_axes = panels(len(groups[: 2 * MOST_ROWS]), 3 if groups[4:] else 2, (3.1, 2.5))
    for axes, ((along, within, condition, measure), rows) in zip(all_axes, groups, strict=False):
        _draw(axes, rows, series)
        axes.set_title(", ".join(it for it in (condition, words(within)) if it not in ("", "all")))
        if measure == "stay":
            axes.set(xlabel="Last outcome", ylabel="Proportion repeated", ylim=(0, 1.02))
        elif along == "block":
            block_axis(axes, measure, about)
        else:
            measure_axis(axes, measure, about)
            axes.set_xlabel(capital(words(along)))
    say_if_empty(all_axes[0], table.empty, "Nothing to compare")
    legend(figure, series | {"data": DATA})
    return figure, table


def _draw(axes: Axes, rows: pd.DataFrame, series: dict[str, Style]) -> None:
    """Bands along numbers, and bars at levels that are words."""
    levels, x = ordered(rows["at"]), pd.to_numeric(rows["at"], errors="coerce")
    look: Style = {"marker": ""} if len(levels) > MOST_MARKED else {}
    if is_text := x.isna().any():
        x, look = rows["at"].map(levels.index), {"linestyle": "none"}
        name_ticks(axes, levels)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    rows = rows.assign(x=x).sort_values(["x", "n"])
    for number, (model, style) in enumerate(series.items(), 1):
        own = rows[rows["model"] == model]
        style = style | look | ({"linestyle": ":"} if (own["status"] != "ok").any() else {})
        if is_text:
            bars(axes, own["x"] + dodge(number, len(series) + 1, 0.6), own, **style)
        else:
            band(axes, own["x"], own, **style)
    data = rows.drop_duplicates("x", keep="last")
    shift = dodge(0, len(series) + 1, 0.6) * is_text
    axes.plot(data["x"] + shift, data["observed"], **DATA | look)
