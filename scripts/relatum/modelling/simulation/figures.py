"""Recovery and power."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from relatum.core.tables import Tables
from relatum.modelling.figures import model_styles
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    GREYS,
    GUIDE,
    Drawn,
    bars,
    legend,
    name_ticks,
    say_if_empty,
    stacked,
    styles,
    tick_labels,
    unjoined,
)


def _matrix(axes: Axes, table: pd.DataFrame, value: str, **labels: str) -> None:
    models = list(table["model"].unique())
    matrix = table.pivot(index="generator", columns="model", values=value).reindex(models)[models]
    axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(matrix.to_numpy()):
        text, colour = (
            "–" if np.isnan(share) else f"{share:.2f}",
            "white" if share > 0.6 else "black",
        )
        axes.text(
            column, row, text, ha="center", va="center", color=colour, size=min(8, 40 / len(models))
        )
    name_ticks(axes, models)
    axes.set_yticks(range(len(models)), tick_labels(models))
    axes.set(ylabel="Generating model", **labels)


@declare(
    shows="recovery",
    reads=["recovery/confusion.csv"],
    title="Model recovery",
    caption="First, how often each model wins by AIC on each generating model's simulated "
    "participants. Second, the inverse, which is how often a winner was the generating "
    "model.",
)
def model_recovery(tables: Tables) -> Drawn:
    """The confusion matrix and its inverse."""
    table = tables["confusion"]
    figure, (left, right) = panels(2, size=(3.2, 3.3))
    _matrix(left, table, "share", title="P(winner | generator)", xlabel="Winner by AIC")
    _matrix(right, table, "inverse", title="P(generator | winner)", xlabel="Winner by AIC")
    return figure, table


@declare(
    shows="evidence recovery",
    reads=["recovery/evidence_confusion.csv", "recovery/coverage.csv"],
    title="Recovery by evidence",
    caption="How often each model wins on each generating model's simulated participants, by AIC "
    "and by evidence, and its model frequency among them. Last, how often a "
    "parameter's 95% interval holds its true value, with Wilson intervals.",
)
def evidence_recovery(tables: Tables) -> Drawn:
    """Three confusion matrices, and the coverage of intervals."""
    table, coverage = tables["evidence_confusion"], tables["coverage"]
    figure, all_axes = panels(4, 2, size=(3.3, 3.2))
    _matrix(all_axes[0], table, "aic_share", title="Winner by AIC")
    _matrix(all_axes[1], table, "share", title="Winner by evidence")
    _matrix(all_axes[2], table, "group_share", title="Model frequency")
    series, axes = model_styles(coverage["model"]), all_axes[3]
    for model, rows in coverage.groupby("model"):
        bars(axes, rows.index, rows, "coverage", linestyle="none", **series[model])
    axes.axhline(0.95, **GUIDE)
    name_ticks(axes, list(coverage["parameter"]))
    axes.tick_params("x", labelrotation=60)
    axes.set(ylabel="Coverage", ylim=(0, 1.02))
    legend(figure, unjoined(series))
    return figure, stacked(table.assign(panel="winners"), coverage.assign(panel="coverage"))


@declare(
    shows="recovery",
    reads=["recovery/parameters.csv", "recovery/correlations.csv"],
    title="Parameter recovery",
    caption="True against recovered values where the generating model is refitted, with "
    "Spearman's rank correlation and its 95% interval.",
)
def parameter_recovery(tables: Tables) -> Drawn:
    """A scatter plot for each parameter."""
    table, correlations = tables["parameters"], tables["correlations"]
    series = model_styles(table["model"])
    figure, all_axes = panels(len(correlations), size=(2.2, 2.2))
    for axes, each in zip(all_axes, correlations.itertuples(), strict=False):
        rows = table[(table["model"] == each.model) & (table["parameter"] == each.parameter)]
        axes.plot(
            rows["true"], rows["recovered"], linestyle="none", alpha=0.6, **series[each.model]
        )
        ends = [
            rows[["true", "recovered"]].min(axis=None),
            rows[["true", "recovered"]].max(axis=None),
        ]
        axes.plot(ends, ends, **GUIDE)
        if each.parameter == "learning_rate" and ends[0] > 0:
            axes.set(xscale="log", yscale="log")
            axes.minorticks_off()
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:g}")
        rho = (
            "undefined"
            if pd.isna(each.spearman)
            else f"{each.spearman:.2f} [{each.ci_low:.2f}, {each.ci_high:.2f}]"
        )
        axes.set(
            title=f"{each.model}: {each.parameter}\nρ = {rho}", xlabel="True", ylabel="Recovered"
        )
    say_if_empty(all_axes[0], table.empty, "No parameters")
    return figure, table.merge(correlations.drop(columns="simulated", errors="ignore"), "left")


@declare(
    shows="power",
    reads=["power/power.csv"],
    title="Power",
    caption="The proportion of simulated experiments with a significant result, with 95% Wilson "
    "intervals. The dashed lines are the tests' level and 80%.",
)
def power(tables: Tables, names: dict[str, str]) -> Drawn:
    """Power by sample size, in a panel for each generating model. `names` renames tests."""
    table = tables["power"]
    series = styles(table["test"], GREYS)
    figure, all_axes = panels(table["model"].nunique(), share=True)
    step = 0.045 / len(series) * table["sample_size"].max()  # or equal curves would overlap
    for axes, (model, rows) in zip(all_axes, table.groupby("model"), strict=True):
        for i, (test, curve) in enumerate(rows.groupby("test")):
            bars(
                axes,
                curve["sample_size"] + (i - len(series) // 2) * step,
                curve,
                "power",
                **series[test],
            )
        for height in (float(rows["level"].iloc[0]), 0.8):
            axes.axhline(height, **GUIDE)
        axes.set(title=f"Generated by {model}", xlabel="Participants in all", ylim=(0, 1.02))
    all_axes[0].set_ylabel("Power")
    legend(figure, {names.get(test, test): style for test, style in series.items()})
    return figure, table
