"""Write the page that a person reads."""

from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.wiring import RESULTS
from relatum.report.page import render
from relatum.report.settings import Page


def main(job: Job, settings: Page) -> None:
    page = job.outputs[0]
    write_text(page, render(RESULTS, page.with_name("replication.csv"), settings))
