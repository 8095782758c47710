"""Turn the authors' three raw files into the trial table."""

from pathlib import Path

from relatum.alignment.sources.about import write_trials
from relatum.alignment.sources.raw_logs import read_raw_logs
from relatum.job import Job, run


def main(job: Job) -> None:
    trials, notes = read_raw_logs(Path(job.settings["path"]), job.settings)
    write_trials(job.outputs[0].parent, trials, job.settings, notes)


if __name__ == "__main__":
    run(main)
