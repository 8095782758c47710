"""Check the user's trials, and write them as the trial table."""

from pathlib import Path

from relatum.alignment.data.description import write_trials
from relatum.alignment.data.locations import source_files, unchanged
from relatum.alignment.data.readers.trials import read_trials
from relatum.alignment.data.reading import Source
from relatum.core.job import Job


def main(job: Job, source: Source) -> None:
    with unchanged(source_files(path := Path(source.path), source.reading), source.digest):
        trials, account = read_trials(path, source.reading)
    write_trials(job.outputs[0].parent, trials, source.reading, account)
