"""A collected data set in the Psych-DS form, with its codebook."""

import json
import re
from pathlib import Path

import pandas as pd

from relatum.collect.building import Sharing
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import Tables, read_table, write_table
from relatum.core.version import VERSION
from relatum.data.scoring import is_correct
from relatum.report.labels import LABEL

PAPER = (
    "Aho, Roads and Love (2022), System alignment supports cross-domain learning and zero-shot "
    "generalisation, Cognition"
)
ROWS = {
    "participants": "a participant",
    "trials": "a trial. `status` is its participant's: the analysis uses those that are `kept`",
    "clicks": "a click, tap or key press",
}


def shared_tables(tables: Tables) -> Tables:
    trials, people = (
        tables["trials"],
        tables["participants"].drop(columns=["n_trials", LABEL], errors="ignore"),
    )
    sessions = tables["sessions"].rename(columns={"status": "session_status"})
    sessions = sessions[
        ["participant", *sessions.columns.difference([*people, "n_trials"], sort=False)]
    ]
    correct = pd.Series(is_correct(trials), dtype="boolean").mask(trials["kind"] == "observe")
    displays = tables["displays"].drop(columns="simulated", errors="ignore")
    trials = trials.assign(correct=correct, block=trials["block"].astype("Int64"))
    return {
        "participants": people.merge(sessions),
        "trials": trials.merge(displays).merge(people[["participant", "status"]]),
        "clicks": tables["clicks"],
    }


def write_dataset(folder: Path, tables: Tables, settings: Sharing) -> None:
    tables, study = shared_tables(tables), re.sub(r"[^A-Za-z0-9]", "", settings.name)
    files = {name: f"data/study-{study}_description-{name}_data.csv" for name in tables}
    for name, table in tables.items():
        write_table(folder / files[name], table)
    codebook = _codebook(tables)
    write_table(folder / "codebook.csv", codebook)
    design, people = settings.protocol.design, tables["participants"]
    who = "simulated participants" if people["simulated"].any() else "participants"
    description = (
        f"{len(people):,} {who} learnt where {design.items} monsters live, and then placed a new "
        f"one. Blocks: {design.blocks}. Rounds of observation before each block's choices: "
        f"{design.observation_rounds}. Alignment and rotation vary between participants, as in "
        f"{PAPER}. Collected and cleaned with relatum {VERSION}."
    )
    variables = [
        {"@type": "PropertyValue", "name": row["name"], "description": row["description"]}
        | ({"unitText": row["unit"]} if pd.notna(row["unit"]) else {})
        for _, row in codebook.iterrows()
    ]
    metadata = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": f"{settings.title} ({settings.name})",
        "description": description,
        "schemaVersion": "Psych-DS 0.4.0",
        "variableMeasured": variables,
    }
    write_text(folder / "dataset_description.json", json.dumps(metadata, indent=2) + "\n")
    listed = "".join(f"- `{files[name]}`: one row is {row}.\n" for name, row in ROWS.items())
    write_text(
        folder / "README.md",
        f"# {settings.title}\n\n{description}\n\n{listed}\n`codebook.csv` explains every "
        "column. An empty cell is a missing value. There are no recruitment ids or times of day.\n",
    )


def _codebook(tables: Tables) -> pd.DataFrame:
    known = read_table(Path(__file__).with_name("codebook.csv")).set_index("name")
    names = list(dict.fromkeys(column for table in tables.values() for column in table))
    within = [" ".join(key for key, table in tables.items() if name in table) for name in names]
    return known.loc[names].assign(tables=within).reset_index()


def main(job: Job, settings: Sharing) -> None:
    """Write a collected data set in a form that is ready to share."""
    tables = {path.stem: read_table(path, ["others", "texts"]) for path in job.inputs}
    write_dataset(job.outputs[0], tables, settings)
