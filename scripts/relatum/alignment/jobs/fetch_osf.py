"""Fetch the raw logs from an OSF node, and record what was fetched."""

import os

import pandas as pd

from relatum.alignment.data.readers.osf import fetch_node
from relatum.alignment.data.reading import Node
from relatum.core.job import Job
from relatum.core.tables import write_table


def main(job: Job, settings: Node) -> None:
    record = job.output("fetched.csv")
    api, key = os.environ[settings.api_variable], os.getenv(settings.key_variable)
    fetched = fetch_node(api, settings.node, key, record.parent)
    write_table(record, pd.DataFrame(fetched))
