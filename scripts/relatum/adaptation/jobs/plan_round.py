"""Decide where a search puts its next networks, or that it is done."""

from relatum.adaptation.analysis.searching import next_round
from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.training.rounds import ROUND, Round, round_file
from relatum.adaptation.training.shards import Plan, Store
from relatum.core.job import Job


def main(job: Job, settings: tuple[Plan, Grid, int]) -> None:
    (plan, grid, number), folder = settings, job.outputs[0].parents[1]
    before = ROUND.read(round_file(folder, plan.search, number - 1)) if number else Round([], False)
    ROUND.write(job.outputs[0], next_round(Store(plan, folder, so_far=before), grid))
