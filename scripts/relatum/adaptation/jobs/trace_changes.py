"""Give each network a pathway at every change of rule, and each change its thresholds."""

from dataclasses import replace

from relatum.adaptation.analysis.changes import change_table
from relatum.adaptation.analysis.pathways import BOTH, change_pathway_table, reversals
from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.analysis.thresholds import curves, difference_table, threshold_table
from relatum.core.job import Job
from relatum.core.tables import read_table, write_table


def main(job: Job, settings: Grid) -> None:
    changes = change_table(read_table(job.input("networks.csv"), *settings.kinds), settings.cell)
    counts = change_pathway_table(changes, settings.cell)
    by_phase = replace(settings, names=[*settings.names, "phase"])
    found = curves(reversals(counts), by_phase, changes[changes["pathway"].isin(BOTH)])
    write_table(job.output("changes.csv"), changes)
    write_table(job.output("change_pathways.csv"), counts)
    write_table(job.output("change_thresholds.csv"), threshold_table(found, by_phase))
    write_table(job.output("change_threshold_differences.csv"), difference_table(found))
