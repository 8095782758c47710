"""Turn the authors' three raw files into the trial table."""

from pathlib import Path

from relatum.alignment.data.description import write_trials
from relatum.alignment.data.locations import raw_files, unchanged
from relatum.alignment.data.readers.raw_logs import read_raw_logs
from relatum.alignment.data.reading import Source
from relatum.core.job import Job


def main(job: Job, source: Source) -> None:
    with unchanged(raw_files(path := Path(source.path)), source.digest):
        trials, account = read_raw_logs(path, source.reading)
    write_trials(job.outputs[0].parent, trials, source.reading, account)
