"""What a change does inside the networks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from relatum.adaptation.analysis.changes import NO_REVERSAL, RELATIONAL, REPRESENTATIONAL
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.figures.axes import describe, varied
from relatum.core.tables import Tables
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.lettering import readable, wrapped
from relatum.report.plotting import COLOURS, GREY, Drawn, legend, say_if_empty, stacked

MOST_ROWS, MOST_LINES, MOST_LABELS = 6, 12, 14
EVERY = "all networks"
LOOKS = {RELATIONAL: COLOURS[0], REPRESENTATIONAL: COLOURS[1], EVERY: "black"}


@declare(
    shows="inside",
    reads=["networks.csv", "changes.csv", "representation.csv", "layers.csv"],
    title="Inside the networks",
    caption="The number Z that a network gives a picture, against the picture's feature, before a "
    "change of rule (grey) and after it (colour). Thin lines are single networks, each centred and "
    "turned so that it rises before the change, and thick lines are their mean. The last panel of "
    "a row shows how far each layer's weights moved. Numeric settings are pooled.",
)
def inside(tables: Tables, experiment: Experiment) -> Drawn:
    """Draw the representation before and after a change, and which layers moved."""
    keys = ["feature", *experiment.factors, "network"]
    words = [name for name in ("feature", *varied(experiment)) if name in experiment.text_columns]
    groups = list(_changes(tables, keys, words))
    figure, all_axes = panels(3 * len(groups[:MOST_ROWS]), 3, (2.9, 2.5))
    by_rule = bool(experiment.stimuli and experiment.stimuli.file)
    shown = []
    for i, (title, networks) in enumerate(groups[:MOST_ROWS]):
        first, second, third = all_axes[3 * i : 3 * i + 3]
        second.sharey(first)
        profiles = tables["representation"].merge(networks, on=[*keys, "phase_feature"])
        profiles = profiles.query("phase == from_phase or phase == `to phase`")
        profiles = profiles.assign(z=profiles["z"] * profiles["sign before"])
        kinds = [EVERY] if EVERY in set(networks["pathway"]) else [RELATIONAL, REPRESENTATIONAL]
        for axes, kind in zip((first, second), kinds, strict=False):
            _profiles(axes, profiles[profiles["pathway"] == kind], kind, keys)
            axes.set_xlabel("Rule" if by_rule else networks["phase_feature"].iloc[0])
        second.set_visible(len(kinds) == 2)
        first.set_ylabel(f"{'ΔZ' if by_rule else 'Z'} ({title})")
        moves = tables["layers"].merge(networks, on=keys).query("from_phase < phase <= `to phase`")
        profiles = profiles[[*keys, "phase", "pathway", "phase_feature", "value", "z"]]
        shown.append(profiles.assign(panel="representation", change=title))
        shown.append(_layers(third, moves, keys).assign(panel="layers", change=title))
    if len(groups) > MOST_ROWS:
        figure.suptitle(f"The first {MOST_ROWS} of {len(groups)} changes; the tables have all")
    table = stacked(*shown)
    after = {
        f"after, {kind}": {"color": LOOKS[kind]} for kind in LOOKS if kind in set(table["pathway"])
    }
    legend(figure, {"before": {"color": GREY}} | after)
    return figure, table


def _changes(
    tables: Tables, keys: list[str], words: list[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each reversal's networks. Where there is none, the last phase stands in."""
    ends = tables["networks"]
    ends = ends.assign(phase_feature=ends.get("phase_feature", ends["feature"]))
    rows = tables["changes"].query(f"pathway != '{NO_REVERSAL}'")[
        [*keys, "phase", "from_phase", "pathway"]
    ]
    if rows.empty:
        last = ends.drop_duplicates(keys, keep="last")
        rows = last[[*keys, "phase"]].assign(from_phase=last["phase"] - 1, pathway=EVERY)
    rows = rows.merge(ends[[*keys, "phase", "phase_feature"]])
    signs = {
        "sign before": np.where(ends["theta"] * ends["rule"] < 0, -1, 1),
        "held at": ends["phase"],
    }
    rows = rows.rename(columns={"phase": "to phase"})
    rows["held at"] = rows["from_phase"].clip(1)
    rows = rows.merge(ends[keys].assign(**signs))
    for (label, phase), group in rows.groupby([describe(rows, words), "to phase"], sort=False):
        taken = group[group["pathway"].isin([RELATIONAL, REPRESENTATIONAL])]
        yield f"{label}, into phase {phase}", taken if len(taken) else group.assign(pathway=EVERY)


def _profiles(axes: Axes, rows: pd.DataFrame, kind: str, keys: list[str]) -> None:
    for moment, colour in (("from_phase", GREY), ("to phase", LOOKS[kind])):
        curves = rows[rows["phase"] == rows[moment]].pivot(index="value", columns=keys, values="z")
        if not curves.empty:
            axes.plot(curves.index, curves.iloc[:, :MOST_LINES], color=colour, alpha=0.25, lw=0.7)
            axes.plot(curves.index, curves.mean(axis=1), color=colour, lw=2)
    axes.tick_params(bottom=not rows.empty, labelbottom=not rows.empty)
    axes.set_title(f"{kind} ({len(rows.drop_duplicates(keys))})")
    say_if_empty(axes, rows.empty, "No such network")


def _layers(axes: Axes, moves: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Draw and give how far each layer moved, over all the phases of the change."""
    layers = list(moves["layer"].astype(str).unique())
    totals = moves.groupby([*keys, "pathway", "layer"], sort=False)["relative"].sum(min_count=1)
    means = totals.groupby(["pathway", "layer"], sort=False).mean().reset_index()
    for kind, rows in means.groupby("pathway"):
        places = rows["layer"].astype(str).map(layers.index)
        axes.plot(100 * rows["relative"], places, "o-", color=LOOKS[kind], lw=0.8)
    every = 1 + (len(layers) - 1) // MOST_LABELS
    axes.set_yticks(
        range(0, len(layers), every), [wrapped(readable(it), 16, 1) for it in layers[::every]]
    )
    axes.set(title="where the weights moved", xlabel="Change, % of the layer's norm")
    axes.set(xlim=(0, None), ylim=(len(layers) - 0.5, -0.5))
    return means
