"""From each person's evidence to the group's winner, and the checks on it."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.estimation.fit_files import Comparing, read_evidence
from relatum.alignment.evidence import prediction
from relatum.alignment.evidence.groups import group_tables, withhold
from relatum.alignment.evidence.people import evidence_table, winners
from relatum.alignment.evidence.priors import prior_check
from relatum.alignment.evidence.verdicts import verdict_table
from relatum.alignment.jobs.files import read_kept, write_outputs
from relatum.alignment.selection.bounds import held_by_bounds
from relatum.core.job import Job
from relatum.core.tables import read_table


def main(job: Job, settings: Comparing) -> None:
    folder = job.outputs[0].parents[1]
    about = ABOUT.read(folder / "about.json")
    people, scores = read_kept(folder, about), read_table(folder / "scores.csv").query("in_means")
    kept = set(people["participant"])
    records = [
        it for it in read_evidence(folder, "data", settings.models) if it.participant in kept
    ]
    evidence = evidence_table(records)
    won, held_out = people.merge(winners(evidence)), prediction.held_out_table(records, evidence)
    checks = prior_check(records, evidence, people)
    tables = withhold(group_tables(evidence, won, settings.seed), checks) | {
        "winners": won,
        "prior_check": checks,
        "held_out": held_out,
        "prediction": prediction.prediction_table(held_out, people),
        "predictive": prediction.predictive_table(records, evidence, people, scores, about),
    }
    bounded = held_by_bounds(read_table(folder / "fits.csv"), people)
    write_outputs(
        job, tables | {"verdicts": verdict_table(evidence, tables, bounded)}, about.simulated
    )
