"""Pairwise comparisons, simple effects and trends."""

from relatum.alignment.behaviour.conditions import kept_people
from relatum.alignment.behaviour.contrasts import follow_up_table
from relatum.alignment.jobs.files import read_inputs, write_outputs
from relatum.core.job import Job


def main(job: Job) -> None:
    given, about = read_inputs(job)
    table = follow_up_table(given["cell_scores"], kept_people(given["participants"], about), about)
    write_outputs(job, {"follow_ups": table}, about.simulated)
