"""The simplified model: Figures 7 and 8, and the phase diagram."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from relatum.adaptation.analysis.simplified import Flow
from relatum.adaptation.config import SimplifiedModel
from relatum.core.tables import Tables
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import COLOURS, GREY, GUIDE, Drawn, Style, legend, styles

PATHWAYS = {"relational": COLOURS[0], "representational": COLOURS[1], "neither": GREY}
NULLCLINES = {"delta_z": COLOURS[4], "theta": COLOURS[5]}  # paler kinds of their pathways'
DOT = {"marker": "o", "linestyle": "none", "color": "black", "markersize": 6}
KEY: dict[str, Style] = {
    "θ changes sign": {"color": PATHWAYS["relational"], "linewidth": 2},
    "ΔZ changes sign": {"color": PATHWAYS["representational"], "linewidth": 2},
    "ΔZ nullcline": {"color": NULLCLINES["delta_z"], "linestyle": "--"},
    "θ nullcline": {"color": NULLCLINES["theta"], "linestyle": "--"},
    "start": {"marker": "x", "linestyle": "none", "color": "black"},
    "stable": DOT,
    "not stable": DOT | {"markerfacecolor": "white"},
}


@declare(
    shows="simplified_model",
    reads=["trajectories.csv"],
    title="A small and a large reversal in the one-weight model",
    caption="Arrows give the direction of flow. After a small reversal θ changes sign, and after "
    "a large one ΔZ does. The paper's Figure 7.",
)
def phase_planes(tables: Tables) -> Drawn:
    """Draw the flow after a small and after a large reversal."""
    table = tables["trajectories"].query("panel == 'figure_7'")
    figure, all_axes = panels(2, size=(3.3, 3.3))
    for axes, (alpha, rows) in zip(all_axes, table.groupby("alpha_2"), strict=True):
        _plane(axes, rows, (1, 1))
        axes.set_title(f"α = {alpha:g}, λ = {rows['lambda'].iloc[0]:g}")
    legend(figure, KEY)
    return figure, table


@declare(
    shows="simplified_model",
    reads=["trajectories.csv"],
    title="A switch from α₁ to −α₂",
    caption="The second rule sets the flow, and the ratio of the two rules sets the start. The "
    "paper's Figure 8.",
)
def two_rule_planes(tables: Tables) -> Drawn:
    """Draw the flow after a switch between rules of two sizes."""
    table = tables["trajectories"].query("panel != 'figure_7'")
    titles = ("One start, two flows: α₁ = α₂ = 0.5 and 2", "One flow, α₂ = 1: α₁ = 0.5 and 2")
    figure, all_axes = panels(2, size=(3.9, 3.3))
    for axes, title, (_panel, rows) in zip(all_axes, titles, table.groupby("panel"), strict=True):
        _plane(axes, rows, (3, 2))
        axes.set_title(title)
    legend(figure, KEY)
    return figure, table


def _plane(axes: Axes, trajectories: pd.DataFrame, reach: tuple[float, float]) -> None:
    states = np.array(np.meshgrid(*(np.linspace(-end, end, 20) for end in reach)))
    fields = trajectories.drop_duplicates("alpha_2")
    for case in fields.to_dict("records"):
        flow = Flow(case["alpha_2"], case["lambda"], case["rate_ratio"])
        velocity = flow.velocity(states)
        colour = PATHWAYS[case["pathway"]] if len(fields) > 1 else GREY
        unit = velocity / np.maximum(np.hypot(*velocity), 1e-12)
        axes.quiver(*states, *unit, color=colour, alpha=0.4, angles="xy", pivot="middle")
    for name, curve in flow.nullclines().items():  # these depend on λ alone
        axes.plot(*curve, color=NULLCLINES[name], linestyle="--", linewidth=1.1)
    for _, path in trajectories.groupby("alpha_1"):
        colour = PATHWAYS[path["pathway"].iloc[0]]
        axes.plot(path["delta_z"], path["theta"], color=colour, linewidth=2)
        axes.plot(path["delta_z"].iloc[0], path["theta"].iloc[0], **KEY["start"])
    for point in flow.fixed_points().itertuples():
        look = KEY["stable" if point.stability == "stable" else "not stable"]
        axes.plot(point.delta_z, point.theta, **look)
    axes.set(xlim=(-reach[0], reach[0]), ylim=(-reach[1], reach[1]), xlabel="ΔZ", ylabel="θ")
    axes.set_aspect("equal")


@declare(
    shows="simplified_model",
    reads=["phase_diagram.csv"],
    title="Phase diagram of the one-weight model",
    caption="Which variable crosses zero first after a switch from α₁ to −α₂. The solid curve is "
    "the boundary that the closed form gives for λ = 0.",
)
def phase_diagram(tables: Tables, settings: SimplifiedModel) -> Drawn:
    """Draw the pathway for each pair of rules."""
    table = tables["phase_diagram"]
    figure, (axes,) = panels(1, size=(4, 3.8))
    marks = {
        "relational": ("θ crosses zero first", "^"),
        "representational": ("ΔZ crosses zero first", "s"),
        "neither": ("neither", "o"),
    }
    key: dict[str, Style] = {}
    for pathway, rows in table.groupby("pathway"):
        label, marker = marks[pathway]
        key[label] = {"marker": marker, "color": PATHWAYS[pathway], "linestyle": "none"}
        axes.plot(rows["alpha_1"], rows["alpha_2"], **key[label])
    fine = np.linspace(0.05, 3.1, 300)
    axes.plot(fine, 1 / (settings.rate_ratio * fine), color="black")
    axes.plot(fine, fine, **GUIDE)
    key[f"α₁α₂ = {1 / settings.rate_ratio:.3g}"] = {"color": "black"}
    key["α₁ = α₂"] = {"color": GREY, "linestyle": "--"}
    axes.set(xlim=(0, 3.1), ylim=(0, 3.1), xlabel="First rule α₁", ylabel="Second rule's size α₂")
    legend(figure, key)
    return figure, table


@declare(
    shows="simplified_model",
    reads=["boundaries.csv"],
    title="The threshold with one weight, and with two",
    caption="The rule whose reversal leaves the two pathways tied, against the encoder's rate. In "
    "the two-weight model ΔZ = uvα, and b = u² − v² stays as it began. The dashed line has the "
    "slope of 1/η.",
)
def boundaries(tables: Tables) -> Drawn:
    """Draw each model's threshold against the rate ratio."""
    table = tables["boundaries"]
    names = table["imbalance"].map(lambda it: "one weight" if pd.isna(it) else f"two, b = {it:g}")
    series = styles(names)
    figure, (axes,) = panels(1, size=(3.5, 3))
    for name, rows in table.groupby(names, sort=False):
        axes.plot(rows["rate_ratio"], rows["threshold"], **series[name])
    ratios = table["rate_ratio"].unique()
    axes.plot(ratios, 1 / ratios, **GUIDE)
    axes.set(xscale="log", yscale="log", xlabel="Rate ratio η", ylabel="Threshold of α")
    axes.minorticks_off()
    axes.set_xticks(ratios)
    axes.set_yticks([0.25, 0.5, 1, 2, 4, 8, 16])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    legend(figure, series)
    return figure, table
