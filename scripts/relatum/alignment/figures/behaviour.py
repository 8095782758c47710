"""What participants did, and what their fitted models do: Figures 5 and D.9."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from relatum.alignment.conditions import kept_people
from relatum.alignment.figures.style import model_styles
from relatum.plotting import GUIDE, Drawn, band, legend, panels, say_if_empty, styles
from relatum.stats.intervals import mean_intervals

LABELS = {"accuracy": "Proportion correct", "distance_error": "Distance error (scaled)"}
DATA: dict[str, Any] = {"color": "black", "marker": "o"}


def _by_block(axes: Axes, measure: str, rows: pd.DataFrame) -> None:
    axes.set(xlabel="Block", ylabel=LABELS[measure])
    axes.set_ylim(0, 1.02 if measure == "accuracy" else None)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    say_if_empty(axes, rows.empty, "Everyone is excluded")


def learning_curves(tables: dict[str, pd.DataFrame], about: dict[str, Any]) -> Drawn:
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


def entropy(tables: dict[str, pd.DataFrame], about: dict[str, Any]) -> Drawn:
    table = tables["participants"][["participant", "entropy", "final_accuracy", "status"]]
    series = styles(["kept", "entropy", "age", "incomplete"])
    figure, (axes,) = panels(1, size=(3.8, 3))
    key = {}
    for status, rows in table.groupby("status"):
        style: dict[str, Any] = series[status] | {"linestyle": "none"}
        axes.plot(rows["entropy"], rows["final_accuracy"], alpha=0.6, **style)
        key[f"{status if status == 'kept' else f'excluded: {status}'} ({len(rows)})"] = style
    axes.axvline(table.loc[table["status"] == "kept", "entropy"].min(), **GUIDE)
    axes.set(xlabel="Mean response entropy (nats)", ylabel="Proportion correct in the last block")
    axes.set_ylim(-0.04, 1.04)
    legend(figure, key)
    return figure, table


def predictive_checks(tables: dict[str, pd.DataFrame], about: dict[str, Any]) -> Drawn:
    people = kept_people(tables["participants"], about)[["participant", "condition"]]
    predicted, keys = people.merge(tables["predictions"]), ["condition", "model", "block"]
    parts = [mean_intervals(predicted, keys, measure).assign(measure=measure) for measure in LABELS]
    table = pd.concat([tables["block_means"].assign(model="(data)"), *parts], ignore_index=True)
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
