"""Find where the majority changes from one pathway to the other, and compare those places."""

from relatum.adaptation.analysis import thresholds
from relatum.adaptation.analysis.pathways import counted_networks
from relatum.adaptation.analysis.settings import Grid
from relatum.core.job import Job
from relatum.core.tables import read_table, write_table


def main(job: Job, settings: Grid) -> None:
    outcomes = None
    if settings.threshold_over and not settings.independent:
        networks = read_table(job.input("networks.csv"), *settings.kinds)
        outcomes = counted_networks(networks, settings.cell)
    counts = read_table(job.input("pathways.csv"), *settings.kinds)
    for name, table in thresholds.tables(counts, settings, outcomes).items():
        write_table(job.output(f"{name}.csv"), table)
