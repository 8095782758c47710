"""Weigh one model's evidence for the people in one file. A second has one person's new trials."""

from relatum.alignment.data.person import NEW_TRIALS, PEOPLE
from relatum.alignment.estimation.evidence import weigh
from relatum.alignment.estimation.evidence_records import EVIDENCE, Weighing
from relatum.alignment.models.model import Model
from relatum.core.job import Job


def main(job: Job, settings: Weighing) -> None:
    model, people = Model(settings.model), PEOPLE.read(job.inputs[0])
    new_trials = NEW_TRIALS.read(job.inputs[1]) if job.inputs[1:] else None
    found = [weigh(model, each, settings.seed, settings.draws, new_trials) for each in people]
    model.store(EVIDENCE, job.outputs[0], found)
