"""Solve the simplified models: for Figures 7 and 8, the phase diagram, and their thresholds."""

from relatum.adaptation.analysis.simplified import phase_diagram, phase_planes
from relatum.adaptation.analysis.two_weights import boundaries
from relatum.adaptation.config import SimplifiedModel
from relatum.core.job import Job
from relatum.core.tables import write_table


def main(job: Job, settings: SimplifiedModel) -> None:
    weight, ratio = settings.ring_weight, settings.rate_ratio
    tables = phase_planes(weight, settings.two_rule_ring_weight, ratio)
    tables["phase_diagram"] = phase_diagram(weight, ratio, settings.grid_points)
    tables |= boundaries()
    for name, table in tables.items():
        write_table(job.output(f"{name}.csv"), table)
