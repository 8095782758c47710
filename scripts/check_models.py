"""Say whether the winning model deserves belief."""

from relatum.alignment.results import read_inputs, write_outputs
from relatum.alignment.verdicts import verdict_table
from relatum.job import Job, run


def main(job: Job) -> None:
    given, about = read_inputs(job)
    write_outputs(job, {"verdicts": verdict_table(given, about)}, about["simulated"])


if __name__ == "__main__":
    run(main)
