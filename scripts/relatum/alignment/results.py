"""A data set's tables as its jobs read and write them."""

from pathlib import Path

import pandas as pd

from relatum.alignment.conditions import About
from relatum.alignment.fit_table import Record
from relatum.alignment.plan import fit_files
from relatum.job import Job
from relatum.stored import read_stored
from relatum.tables import read_table, write_table

Tables = dict[str, pd.DataFrame]


def read_inputs(job: Job) -> tuple[Tables, About]:
    about = read_stored(job.input("about.json"))
    paths = [path for path in job.inputs if path.suffix == ".csv"]
    return {path.stem: read_table(path, about["factors"]) for path in paths}, about


def write_outputs(job: Job, tables: Tables, simulated: bool) -> None:
    for name, table in tables.items():
        write_table(job.output(f"{name}.csv"), table.assign(simulated=True) if simulated else table)


def read_records(folder: Path, cohort: str, recipes: dict[str, str]) -> list[Record]:
    """Every current fit of a cohort."""
    return [record for path in fit_files(folder, cohort, recipes) for record in read_stored(path)]
