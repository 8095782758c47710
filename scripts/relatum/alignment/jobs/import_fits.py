"""Check a table of finished fits, and write it in our form."""

from pathlib import Path

from relatum.alignment.data.about import ABOUT
from relatum.alignment.data.description import describe
from relatum.alignment.data.factors import personal_columns
from relatum.alignment.data.locations import source_files, unchanged
from relatum.alignment.data.reading import Source
from relatum.alignment.estimation.imported import import_fits
from relatum.alignment.jobs.files import write_outputs
from relatum.core.job import Job
from relatum.report.labels import with_labels


def main(job: Job, source: Source) -> None:
    with unchanged(source_files(path := Path(source.path), source.reading), source.digest):
        fits, notes = import_fits(path, source.reading, source.models)
    about = describe(fits, source.reading, notes)
    people = fits[["participant", *personal_columns(fits, source.reading)]].drop_duplicates()
    participants = with_labels(people.assign(entropy=None, status="kept"), fits)
    write_outputs(job, {"fits": fits, "participants": participants}, about.simulated)
    ABOUT.write(job.output("about.json"), about)
