"""Count the networks of each cell by the pathway that they took."""

from relatum.adaptation.outcomes import pathway_table
from relatum.job import Job, run
from relatum.tables import read_table, write_table


def main(job: Job) -> None:
    networks = read_table(job.input("networks.csv"))
    write_table(job.outputs[0], pathway_table(networks, ["feature", *job.settings["grid"]]))


if __name__ == "__main__":
    run(main)
