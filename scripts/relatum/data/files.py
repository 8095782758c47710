"""A data set's tables as its jobs read and write them."""

from pathlib import Path

import pandas as pd

from relatum.core.job import Job
from relatum.core.tables import Tables, read_table, write_table
from relatum.data.info import INFO, DatasetInfo


def read_inputs(job: Job) -> tuple[Tables, DatasetInfo]:
    """A job's input tables by name, and the data set's description."""
    about = INFO.read(job.input("about.json"))
    paths = [path for path in job.inputs if path.suffix == ".csv"]
    mixed = job.input("about.json").with_name("mixed")  # which has a tests.csv of its own
    names = (f"mixed_{it.stem}" if it.parent == mixed else it.stem for it in paths)
    return {
        name: read_table(it, about.text_columns) for name, it in zip(names, paths, strict=True)
    }, about


def with_conditions(people: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """The people, each with their `condition`, which is `all` if no factor splits them."""
    people = people.assign(condition=people[about.condition] if about.condition else "all")
    return people.sort_values(["condition", "participant"])


def kept_people(participants: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """Those who were not excluded, each with their `condition`."""
    return with_conditions(participants[participants["status"] == "kept"], about)


def read_kept(folder: Path, about: DatasetInfo) -> pd.DataFrame:
    """The `participant` and `condition` of those who were kept, from a data set's folder."""
    people = kept_people(read_table(folder / "participants.csv", about.factors), about)
    return people[["participant", "condition"]]


def with_people(table: pd.DataFrame, folder: Path, about: DatasetInfo) -> pd.DataFrame:
    """The table, joined to the people in a data set's folder."""
    return joined_to_people(table, read_table(folder / "participants.csv", about.factors), about)


def joined_to_people(table: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """The table with each row's between factors, and whether its participant was kept."""
    people = people.set_index("participant")
    known = people[about.factors].assign(participant_status=people["status"])
    return table.astype({"participant": "str"}).join(known, "participant", rsuffix="_factor")


def write_outputs(job: Job, tables: Tables, simulated: bool) -> None:
    """Write each table to the job's output of that name, with a label if it is simulated."""
    for name, table in tables.items():
        write_table(job.output(f"{name}.csv"), table.assign(simulated=True) if simulated else table)
