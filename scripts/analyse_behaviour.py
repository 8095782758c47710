"""The ANOVA, the other tests, and the means behind them."""

from relatum.alignment.behaviour import analyse
from relatum.alignment.results import read_inputs, write_outputs
from relatum.job import Job, run


def main(job: Job) -> None:
    given, about = read_inputs(job)
    write_outputs(job, analyse(**given, about=about, **job.settings), about["simulated"])


if __name__ == "__main__":
    run(main)
