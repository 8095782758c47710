"""Score each participant by block, and apply the exclusion rules."""

from relatum.alignment.behaviour import exclusions
from relatum.alignment.behaviour.settings import Exclusions
from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.core.job import Job


def main(job: Job, rules: Exclusions) -> None:
    given, about = read_inputs(job)
    scores = exclusions.block_scores(given["trials"], about.widest_axis)
    people = exclusions.participant_table(given["trials"], scores, about.factors, rules)
    tables = {"scores": scores, "participants": people, "exclusions": exclusions.summary(people)}
    write_outputs(job, tables, about.simulated)
