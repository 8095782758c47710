"""Fetch a table of fits from its pinned address."""

import os

from relatum.alignment.data.readers.download import connection, fetch
from relatum.alignment.data.reading import Address
from relatum.core.job import Job


def main(job: Job, settings: Address) -> None:
    address = os.environ[settings.address_variable]
    with connection(address, os.getenv(settings.key_variable)) as session:
        fetch(session, address, job.outputs[0], f"sha256:{settings.sha256}")
