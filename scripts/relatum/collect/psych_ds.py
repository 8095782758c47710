"""A collected data set in the Psych-DS form, with its codebook."""

import json
import re
from pathlib import Path

import pandas as pd

from relatum.collect.job_settings import ExportSettings
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import Tables, read_table, write_table
from relatum.core.version import VERSION
from relatum.data.scoring import is_correct, is_scored
from relatum.report.labels import LABEL

ROWS = {
    "participants": "a participant",
    "trials": "a trial. `status` is its participant's: the analysis uses those that are `kept`",
    "clicks": "a click, tap or key press",
}


def shared_tables(tables: Tables) -> Tables:
    """The participants, trials and clicks, each with all its columns in one table."""
    trials = tables["trials"]
    people = tables["participants"].drop(columns=["n_trials", LABEL], errors="ignore")
    sessions = tables["sessions"].rename(columns={"status": "session_status"})
    sessions = sessions[
        ["participant", *sessions.columns.difference([*people, "n_trials"], sort=False)]
    ]
    is_judged = is_scored(trials) & (trials["kind"] != "observe")
    correct = pd.Series(is_correct(trials), dtype="boolean").where(is_judged)
    displays = tables["displays"].drop(columns="simulated", errors="ignore")
    trials = trials.assign(correct=correct, block=pd.to_numeric(trials["block"]).astype("Int64"))
    return {
        "participants": people.merge(sessions),
        "trials": trials.merge(displays).merge(people[["participant", "status"]]),
        "clicks": tables["clicks"],
    }


def write_dataset(folder: Path, tables: Tables, settings: ExportSettings) -> None:
    """Write the tables, their codebook, the metadata and a README."""
    tables, study = shared_tables(tables), re.sub(r"[^A-Za-z0-9]", "", settings.name)
    files = {name: f"data/study-{study}_description-{name}_data.csv" for name in tables}
    for name, table in tables.items():
        write_table(folder / files[name], table)
    protocol = settings.task.protocol
    codebook = _codebook(tables, protocol.codebook())
    write_table(folder / "codebook.csv", codebook)
    people = tables["participants"]
    who = "simulated participants" if people["simulated"].eq("True").any() else "participants"
    description = protocol.description(f"{len(people):,} {who}")
    description += f" Collected and cleaned with relatum {VERSION}."
    variables = [
        {"@type": "PropertyValue", "name": row["name"], "description": row["description"]}
        | ({"unitText": row["unit"]} if row["unit"] else {})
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


def _codebook(tables: Tables, known: dict[str, dict[str, str]]) -> pd.DataFrame:
    own = {"description": "A column of the researcher's own", "unit": ""}
    names = list(dict.fromkeys(column for table in tables.values() for column in table))
    within = [" ".join(key for key, table in tables.items() if name in table) for name in names]
    return pd.DataFrame({"name": it, **known.get(it, own)} for it in names).assign(tables=within)


def main(job: Job, settings: ExportSettings) -> None:
    """Write a collected data set in a form that is ready to share."""
    tables = {  # as text, so that an option "007" or a level "1.0" stays as it is
        path.stem: read_table(path, pd.read_csv(path, nrows=0).columns) for path in job.inputs
    }
    write_dataset(job.outputs[0], tables, settings)
