"""Simulate one rival's people, as accurate as those of a data set."""

from relatum.alignment.data.person import PEOPLE
from relatum.alignment.impostors.matching import impostors
from relatum.alignment.impostors.records import CONDITIONS, Posing
from relatum.alignment.models.model import Model
from relatum.core.digests import digest
from relatum.core.job import Job, edited_during_run
from relatum.core.records import plain


def main(job: Job, settings: Posing) -> None:
    model, conditions = Model(settings.model), CONDITIONS.read(job.inputs[0])
    if digest(plain(conditions)) != settings.conditions:
        raise edited_during_run("The data set")
    people = impostors(model, conditions, settings.ranges, settings.seed)
    model.store(PEOPLE, job.outputs[0], people)
