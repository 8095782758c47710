"""Fetch the raw logs from an OSF node, and record what was fetched."""

import pandas as pd

from relatum.alignment.sources.download import fetch_node
from relatum.job import Job, run
from relatum.tables import write_table


def main(job: Job) -> None:
    record = job.output("fetched.csv")
    write_table(record, pd.DataFrame(fetch_node(**job.settings, folder=record.parent)))


if __name__ == "__main__":
    run(main)
