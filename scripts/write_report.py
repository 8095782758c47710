"""Write the page that a person reads."""

from pathlib import Path

from relatum.job import Job, run
from relatum.report.page import render
from relatum.stored import write_text


def main(job: Job) -> None:
    page = job.outputs[0]
    write_text(page, render(Path("results"), page.with_name("replication.csv"), job.settings))


if __name__ == "__main__":
    run(main)
