"""Fetch a table of fits from its pinned address."""

from relatum.alignment.sources.download import connection, fetch
from relatum.job import Job, run


def main(job: Job) -> None:
    address = job.settings["fits"]
    with connection(address) as session:
        fetch(session, address, job.outputs[0], f"sha256:{job.settings['sha256']}")


if __name__ == "__main__":
    run(main)
