"""Write the scorecard of what replicates."""

from pathlib import Path

from relatum.job import Job, run
from relatum.report.replication import scorecard
from relatum.tables import write_table


def main(job: Job) -> None:
    write_table(job.outputs[0], scorecard(Path("results"), **job.settings))


if __name__ == "__main__":
    run(main)
