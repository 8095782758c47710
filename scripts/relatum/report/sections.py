"""What the page says about each experiment and data set."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from relatum.alignment import plan
from relatum.errors import listing
from relatum.report import apa, display
from relatum.stored import read_stored
from relatum.tables import read_table


@dataclass
class Section:
    summary: str = ""
    simulated: bool = False
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    verdicts: list[dict[str, str]] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by title, as text


def adaptation_section(folder: Path, settings: dict[str, Any]) -> Section:
    if "schedule" not in settings:
        return Section()
    rules = " → ".join(str(phase["rule"]) for phase in settings["schedule"])
    networks, pathways, thresholds = (
        read_table(folder / f"{name}.csv") for name in ("networks", "pathways", "thresholds")
    )
    total = int((networks["phase"] == 1).sum())
    section = Section(
        f"{total:,} networks on the schedule {rules}; feature: {listing(settings['features'])}."
    )
    if diverged := pathways["n_diverged"].sum():
        section.warnings.append(f"{diverged:,} of {total:,} networks diverged, and are excluded.")
    if len(settings["schedule"]) > 1:
        if unclear := pathways["n_excluded"].sum() - diverged:
            section.notes.append(
                f"Networks excluded because both θ and ΔZ changed sign, or neither: {unclear:,}."
            )
        section.tables["Pathways"] = display.plain(pathways)
        if over := settings["threshold_over"]:
            others = [name for name in settings["grid"] if name != over]
            section.sentences = [
                apa.threshold_sentence(row, over, others) for _, row in thresholds.iterrows()
            ]
            section.tables["Thresholds"] = display.plain(thresholds)
    return section


def alignment_section(folder: Path, dataset: plan.Dataset) -> Section:
    about = read_stored(folder / "about.json")
    tables = {
        name: read_table(folder / f"{name}.csv", about["factors"]) for name in plan.tables(dataset)
    }
    people = tables["participants"]
    counts = people["status"].value_counts()
    who = "simulated participants" if about["simulated"] else "participants"
    section = Section(
        f"{len(people):,} {who}, of whom {counts.get('kept', 0):,} were kept.",
        about["simulated"],
        notes=about["notes"],
    )
    if "anova" in tables:
        _add_behaviour(section, tables, dataset)
    if "fits" in tables:
        _add_models(section, tables)
    for extra in ("recovery", "power"):
        if extra in dataset["extras"]:
            rows = read_table(folder / extra / "verdicts.csv")
            section.verdicts += rows.assign(check=rows["check"] + " (simulated)").to_dict("records")
    return section


def _add_behaviour(
    section: Section, tables: dict[str, pd.DataFrame], dataset: plan.Dataset
) -> None:
    anova, tests, people = tables["anova"], tables["tests"], tables["participants"]
    cut = tables["exclusions"].iloc[0]
    if cut["n_at_cut"] > 1 and dataset["exclusions"]["entropy_fraction"]:
        section.notes.append(
            f"{cut['n_at_cut']:.0f} participants tie at the entropy cut, and all are kept."
        )
    if anova.empty:
        section.notes.append("With one block and no between factor there is no ANOVA.")
    for reason, rows in anova.groupby("reason"):
        what = "is undefined" if rows["F"].isna().any() else "has no sphericity test"
        section.warnings.append(
            f"The ANOVA of {listing(rows['measure'].unique())} {what}: {reason}."
        )
    section.warnings += [
        f"The test {row.test} is undefined: {row.reason}."
        for row in tests.dropna(subset="reason").itertuples()
    ]
    section.sentences += [apa.anova_sentence(row) for row in anova.dropna(subset="F").itertuples()]
    section.sentences += [
        apa.test_sentence(row) for row in tests.dropna(subset="statistic").itertuples()
    ]
    section.tables |= {
        "Who was excluded, and why": display.plain(
            people.loc[people["status"] != "kept", ["participant", "status", "reason"]]
        ),
        f"Mixed ANOVA, type {dataset['sum_of_squares']} sums of squares": display.anova(anova),
        "Cells before and after exclusion": display.plain(tables["cells"]),
        "Means by block": display.plain(tables["block_means"]),
        "Generalisation": display.plain(
            tables["generalisation"].drop(columns="condition")
            if "alignment" in tables["generalisation"]
            else tables["generalisation"]
        ),
    }


def _add_models(section: Section, tables: dict[str, pd.DataFrame]) -> None:
    fits, people = tables["fits"], tables["participants"]
    for model, rows in fits.groupby("model", sort=False):
        if len(failed := rows[rows["status"] == "failed"]):
            section.warnings.append(
                f"The {model} fit failed for {listing(failed['participant'], 30)}."
            )
        if partly := ((rows["status"] == "ok") & (rows["failed_evaluations"] > 0)).sum():
            section.warnings.append(f"Some evaluations were not finite in {partly:,} {model} fits.")
    unfitted = people[
        (people["status"] == "kept") & ~people["participant"].isin(fits["participant"])
    ]
    if len(unfitted):
        section.warnings.append(
            f"No model could be fitted to {listing(unfitted['participant'], 30)}."
        )
    for model, rows in tables["edges"].groupby("model", sort=False):
        counts = listing(f"{row.parameter} ({row.at_edge})" for row in rows.itertuples())
        section.warnings.append(
            f"At an edge of its range, in {rows['n'].iloc[0]:,} {model} fits: {counts}."
        )
    section.sentences += [
        apa.selection_sentence(row) for row in tables["selection_tests"].itertuples()
    ]
    section.verdicts += tables["verdicts"].to_dict("records")
    if len(tables["selection"]):
        section.tables["Model selection"] = display.selection(tables["selection"])
