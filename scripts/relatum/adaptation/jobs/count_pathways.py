"""Count the networks of each cell by the pathway that they took, from first phase to last."""

from relatum.adaptation.analysis.pathways import pathway_table
from relatum.adaptation.analysis.settings import Grid
from relatum.core.job import Job
from relatum.core.tables import read_table, write_table


def main(job: Job, settings: Grid) -> None:
    networks = read_table(job.input("networks.csv"), *settings.kinds)
    write_table(job.outputs[0], pathway_table(networks, settings.cell))
