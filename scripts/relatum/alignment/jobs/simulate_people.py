"""Simulate those members of a cohort who follow one model."""

from relatum.alignment.models.model import Model
from relatum.alignment.simulation.people import cohort_members
from relatum.alignment.simulation.records import MEMBERS, Cohort
from relatum.core.job import Job


def main(job: Job, settings: Cohort) -> None:
    model = Model(settings.model)
    model.store(MEMBERS, job.outputs[0], cohort_members(model, settings))
