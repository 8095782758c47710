"""Find where the majority changes from one pathway to the other."""

from relatum.adaptation.outcomes import threshold_table
from relatum.job import Job, run
from relatum.tables import read_table, write_table


def main(job: Job) -> None:
    pathways = read_table(job.input("pathways.csv"))
    write_table(job.outputs[0], threshold_table(pathways, **job.settings))


if __name__ == "__main__":
    run(main)
