"""Estimate each parameter's population mean, by condition."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.estimation.fit_files import Comparing, read_evidence
from relatum.alignment.evidence.population import population_table
from relatum.alignment.jobs.files import read_kept, write_outputs
from relatum.core.job import Job
from relatum.core.tables import read_table


def main(job: Job, settings: Comparing) -> None:
    folder = job.outputs[0].parents[1]
    about, shares = ABOUT.read(folder / "about.json"), read_table(folder / "evidence/shares.csv")
    records = read_evidence(folder, "data", settings.models)
    table = population_table(records, read_kept(folder, about), shares, settings.seed)
    write_outputs(job, {"population": table}, about.simulated)
