"""What participants did, and what their fitted models do: Figures 5 and D.9."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from relatum.alignment.behaviour.conditions import kept_people
from relatum.alignment.data.about import About
from relatum.alignment.figures.style import model_styles
from relatum.core.tables import Tables
from relatum.report.figures import declare
from relatum.report.plotting import GUIDE, Drawn, Style, band, legend, panels, say_if_empty, styles
from relatum.stats.intervals import mean_intervals

LABELS = {"accuracy": "Proportion correct", "distance_error": "Distance error (scaled)"}
DATA: Style = {"color": "black", "marker": "o"}


def _by_block(axes: Axes, measure: str, rows: pd.DataFrame) -> None:
    axes.set(xlabel="Block", ylabel=LABELS[measure])
    axes.set_ylim(0, 1.02 if measure == "accuracy" else None)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    say_if_empty(axes, rows.empty, "Everyone is excluded")


@declare(
    shows="trials",
    reads=["about.json", "block_means.csv"],
    title="Learning by block",
    caption="Means with 95% intervals over the participants who were kept. Distances are scaled "
    "by the widest axis, and dashed lines are chance. In the form of the paper's Figure "
    "5.",
)
def learning_curves(tables: Tables, about: About) -> Drawn:
    table = tables["block_means"]
    series = styles(table["condition"])
    figure, all_axes = panels(2)
    for axes, measure in zip(all_axes, LABELS, strict=True):
        rows = table[table["measure"] == measure]
        for condition, curve in rows.groupby("condition"):
            band(axes, curve["block"], curve, **series[condition])
            axes.axhline(curve["chance"].mean(), **GUIDE)
        _by_block(axes, measure, rows)
    sizes = table.groupby("condition")["n"].max()
    legend(figure, {f"{name} (n = {sizes[name]})": style for name, style in series.items()})
    return figure, table


@declare(
    shows="trials",
    reads=["about.json", "participants.csv"],
    title="Response entropy and the exclusion cut",
    caption="Someone who keeps to a few responses has low entropy. The dashed line is the lowest "
    "entropy that was kept. In the form of the paper's Figure D.9.",
)
def entropy(tables: Tables, about: About) -> Drawn:
    table = tables["participants"][["participant", "entropy", "final_accuracy", "status"]]
    series = styles(["kept", "entropy", "age", "incomplete"])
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


@declare(
    shows="own fits",
    reads=["about.json", "block_means.csv", "participants.csv", "predictions.csv"],
    title="Do the fitted models behave like the participants?",
    caption="Each model's expected performance on fresh weights at each participant's fitted "
    "parameters, drawn over the data (black). Bands are 95% intervals over participants.",
)
def predictive_checks(tables: Tables, about: About) -> Drawn:
    people = kept_people(tables["participants"], about)[["participant", "condition"]]
    predicted, keys = people.merge(tables["predictions"]), ["condition", "model", "block"]
    parts = [mean_intervals(predicted, keys, measure).assign(measure=measure) for measure in LABELS]
    table = pd.concat([tables["block_means"].assign(model="(data)"), *parts], ignore_index=True)
    table = table.infer_objects()  # with no predictions, their columns are not numeric
    series = model_styles(predicted["model"]) | {"(data)": DATA}
    conditions = list(table["condition"].unique()) or [""]
    figure, all_axes = panels(2 * len(conditions), columns=2, size=(3.1, 2.5))
    for i, axes in enumerate(all_axes):
        condition, measure = conditions[i // 2], list(LABELS)[i % 2]
        rows = table[(table["condition"] == condition) & (table["measure"] == measure)]
        for model, style in series.items():
            curve = rows[rows["model"] == model]
            band(axes, curve["block"], curve, **style)
        axes.set_title(condition)
        _by_block(axes, measure, rows)
    legend(figure, {name.strip("()"): style for name, style in series.items()})
    return figure, table[["measure", *keys, "n", "mean", "sd", "ci_low", "ci_high"]]
