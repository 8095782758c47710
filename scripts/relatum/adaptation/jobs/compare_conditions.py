"""Compare conditions that branch from the same networks, network by network."""

from relatum.adaptation.analysis.pathways import condition_table
from relatum.adaptation.analysis.settings import Grid
from relatum.core.job import Job
from relatum.core.tables import read_table, write_table


def main(job: Job, settings: Grid) -> None:
    networks = read_table(job.input("networks.csv"), *settings.kinds)
    write_table(job.outputs[0], condition_table(networks, settings))
