"""Weigh one model's evidence for the people in one file. A second has one person's new trials."""

from pathlib import Path

from relatum.alignment.data.person import NEW_TRIALS, PEOPLE
from relatum.alignment.estimation.evidence import weigh
from relatum.alignment.estimation.evidence_records import EVIDENCE, Weighing
from relatum.alignment.models.model import Model
from relatum.core.job import Job


def weigh_file(model: Model, settings: Weighing, inputs: list[Path], output: Path) -> None:
    people, new_trials = PEOPLE.read(inputs[0]), NEW_TRIALS.read(inputs[1]) if inputs[1:] else None
    found = [weigh(model, each, settings.seed, settings.draws, new_trials) for each in people]
    model.store(EVIDENCE, output, found)


def main(job: Job, settings: Weighing) -> None:
    weigh_file(Model(settings.model), settings, job.inputs, job.outputs[0])
