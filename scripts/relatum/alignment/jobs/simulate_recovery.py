"""Simulate one model's people on a data set's own trial sequences."""

from relatum.alignment.data.person import INDEX, PEOPLE
from relatum.alignment.models.model import Model
from relatum.alignment.simulation.people import recovery_cohort
from relatum.alignment.simulation.records import Recovering
from relatum.core.digests import digest
from relatum.core.job import Job, edited_during_run


def main(job: Job, settings: Recovering) -> None:
    model, names = Model(settings.model), INDEX.read(job.inputs[0] / "index.json").people
    if digest(names) != settings.templates:
        raise edited_during_run("The data set")
    templates = [PEOPLE.read(job.inputs[0] / f"{name}.json")[0] for name in names]
    people = recovery_cohort(model, templates, settings.count, settings.ranges, settings.seed)
    model.store(PEOPLE, job.outputs[0], people)
