"""Select among the fitted models, for the participants who were kept."""

from relatum.alignment.results import read_inputs, write_outputs
from relatum.alignment.selection import select_models
from relatum.job import Job, run


def main(job: Job) -> None:
    given, about = read_inputs(job)
    write_outputs(job, select_models(**given, about=about), about["simulated"])


if __name__ == "__main__":
    run(main)
