"""What the page says about each experiment."""

from pathlib import Path

import pandas as pd
from markupsafe import Markup

from relatum.adaptation.config import Adaptation, Experiment
from relatum.core.errors import listing
from relatum.core.tables import read_table
from relatum.report import display
from relatum.report.section import Section


def sections(folder: Path, settings: Adaptation) -> dict[str, Section]:
    found = {name: _section(folder / name, each) for name, each in settings.experiments.items()}
    return found | {name: Section() for name in settings.extras()}


def _section(folder: Path, settings: Experiment) -> Section:
    rules = " → ".join(str(phase.rule) for phase in settings.schedule)
    networks, pathways, thresholds = (
        read_table(folder / f"{name}.csv") for name in ("networks", "pathways", "thresholds")
    )
    total = int((networks["phase"] == 1).sum())
    section = Section(
        f"{total:,} networks on the schedule {rules}; feature: {listing(settings.features)}."
    )
    if diverged := pathways["n_diverged"].sum():
        section.warnings.append(f"{diverged:,} of {total:,} networks diverged, and are excluded.")
    if len(settings.schedule) > 1:
        if unclear := pathways["n_excluded"].sum() - diverged:
            section.notes.append(
                f"Networks excluded because both θ and ΔZ changed sign, or neither: {unclear:,}."
            )
        section.tables["Pathways"] = display.plain(pathways)
        if over := settings.threshold_over:
            others = [name for name in settings.grid if name != over]
            section.sentences = [
                threshold_sentence(row, over, others) for _, row in thresholds.iterrows()
            ]
            section.tables["Thresholds"] = display.plain(thresholds)
    return section


def threshold_sentence(row: pd.Series, over: str, others: list[str]) -> Markup:
    where = ", ".join([row["feature"], *(f"{name} = {row[name]:g}" for name in others)])
    if pd.isna(row["threshold"]):
        return Markup("For {} there is no threshold: {}.").format(where, row["reason"])
    interval = (
        "" if pd.isna(row["ci_low"]) else f", 95% CI [{row['ci_low']:.3g}, {row['ci_high']:.3g}]"
    )
    form = Markup("For {} the pathways are equally likely at {} = {:.3g}{}, <i>N</i> = {:,}.")
    return form.format(where, over, row["threshold"], interval, row["n"])
