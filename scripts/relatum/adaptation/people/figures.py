"""People and networks in one figure."""

import numpy as np

from relatum.adaptation.analysis.pathways import among_learners
from relatum.adaptation.analysis.thresholds import realised
from relatum.core.tables import Tables
from relatum.data.info import DatasetInfo
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import (
    GREY,
    GROUPS,
    GUIDE,
    Drawn,
    Style,
    band,
    bars,
    legend,
    say_if_empty,
    stacked,
)
from relatum.stats import midpoints

PREFIXES = {"people": "", "networks": "network_"}
STYLES: dict[str, Style] = {
    "people": {"color": GROUPS[0], "marker": "o"},
    "networks": {"color": GREY, "marker": "s", "markerfacecolor": "white"},
}


@declare(
    shows="order task",
    reads=[
        "about.json",
        "pathways.csv",
        "thresholds.csv",
        "network_pathways.csv",
        "network_thresholds.csv",
        "accuracy.csv",
    ],
    title="People and networks on the same trials",
    caption="The first panel shows, of those who learnt, the proportion that changed their "
    "expectation and not their representation, with 95% Wilson intervals and any fitted curve and "
    "threshold. The others show mean accuracy with 95% intervals, and a dashed line at the end of "
    "the first phase. Each network saw the very trials that one person saw.",
    leads=True,
)
def people_and_networks(tables: Tables, about: DatasetInfo) -> Drawn:
    """Draw the pathway by α, and accuracy by pairs seen for each α and for the controls."""
    accuracy = tables["accuracy"].astype({"alpha": float})
    cells = list(accuracy.groupby(["alpha", "group"], dropna=False))
    figure, (axes, *others) = panels(1 + len(cells), size=(2.4, 2.3))
    shown = []
    for who, prefix in PREFIXES.items():
        counts, style = among_learners(tables[f"{prefix}pathways"]), STYLES[who]
        shown.append(counts.assign(learner=who))
        if counts.empty:
            continue
        x = realised(counts["feature"].iloc[0], counts["alpha"].to_numpy(float))
        fits = tables[f"{prefix}thresholds"].dropna(subset="ml_threshold")
        aside = (0.012 if prefix else -0.012) * np.ptp(x)  # or equal shares would hide each other
        line = "none" if len(fits) else ":"
        bars(axes, x + aside, counts, "fraction_relational", linestyle=line, **style)
        for _, fit in fits.iterrows():
            fine = np.linspace(fit["ml_from"], fit["ml_to"], 400)
            shares = midpoints.curve(fine, *fit[["ml_slope", "ml_threshold", "ml_power"]])
            axes.plot(fine, shares, color=style["color"])
            shown.append(fit.filter(like="ml_").to_frame().T.assign(learner=who))
            axes.axvline(fit["ml_threshold"], **GUIDE).set_color(style["color"])
    pathways = stacked(*shown)
    say_if_empty(axes, bool(pathways["fraction_relational"].isna().all()), "Nobody has a pathway")
    axes.set_xlim(0, axes.get_xlim()[1] + 0.02)
    axes.set(
        title="Pathway",
        xlabel="Difference between pictures, α",
        ylabel="Proportion that changed expectation",
    )
    for panel, ((alpha, group), rows) in zip(others, cells, strict=True):
        for (who, _), own in rows.groupby(["learner", "phase"]):
            band(panel, own["pairs_seen"], own, markersize=3, **STYLES[str(who)])
        panel.axvline(rows["pairs_seen"][rows["phase"] == 1].max(), **GUIDE)
        title = "Controls: no reversal" if group == "control" else f"Reversal, α = {alpha:g}"
        panel.set(title=title, xlabel="Pairs seen", ylabel="Accuracy", xlim=(0, None))
    for panel in (axes, *others):
        panel.axhline(0.5, **GUIDE).set_linestyle(":")
        panel.set_ylim(-0.04, 1.04)
    people = "simulated people" if about.simulated else "people"
    legend(figure, {people: STYLES["people"], "networks on the same trials": STYLES["networks"]})
    return figure, stacked(pathways.assign(panel="pathway"), accuracy.assign(panel="accuracy"))
