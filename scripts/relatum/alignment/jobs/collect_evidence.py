"""Join a data set's evidence into one table, and its posteriors into another."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.estimation.fit_files import Fitted, read_evidence
from relatum.alignment.evidence.people import evidence_table, posterior_table
from relatum.alignment.jobs.files import with_people, write_outputs
from relatum.core.job import Job


def main(job: Job, models: list[Fitted]) -> None:
    folder = job.outputs[0].parent
    about, records = ABOUT.read(folder / "about.json"), read_evidence(folder, "data", models)
    evidence = evidence_table(records)
    tables = {"evidence": evidence, "posteriors": posterior_table(records, evidence)}
    joined = {name: with_people(table, folder, about) for name, table in tables.items()}
    write_outputs(job, joined, about.simulated)
