"""Compare the evidence and its intervals with what made the simulated people."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.estimation.fit_files import Comparing, fittable, read_evidence
from relatum.alignment.jobs.files import write_outputs
from relatum.alignment.simulation.evidence_recovery import recovery_tables
from relatum.core.job import Job
from relatum.core.tables import read_table


def main(job: Job, settings: Comparing) -> None:
    folder, models = job.outputs[0].parents[1], settings.models
    cohorts = {
        each.model: read_evidence(folder, f"from-{each.model}", models)
        for each in fittable(models, ABOUT.read(folder / "about.json"))
    }
    by_aic = read_table(folder / "recovery/confusion.csv")
    write_outputs(job, recovery_tables(cohorts, by_aic, settings.seed), simulated=True)
