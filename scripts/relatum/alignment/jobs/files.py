"""A data set's tables as its jobs read and write them."""

from relatum.alignment.data.about import ABOUT, About
from relatum.core.job import Job
from relatum.core.tables import Tables, read_table, write_table


def read_inputs(job: Job) -> tuple[Tables, About]:
    about = ABOUT.read(job.input("about.json"))
    paths = [path for path in job.inputs if path.suffix == ".csv"]
    return {path.stem: read_table(path, about.text_columns) for path in paths}, about


def write_outputs(job: Job, tables: Tables, simulated: bool) -> None:
    for name, table in tables.items():
        write_table(job.output(f"{name}.csv"), table.assign(simulated=True) if simulated else table)
