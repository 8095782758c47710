"""Fit one model to the people in one file: one participant, or a few simulated for recovery."""

from pathlib import Path

from relatum.alignment.data.person import PEOPLE
from relatum.alignment.estimation.fitting import fit
from relatum.alignment.estimation.records import FITS, Fitting
from relatum.alignment.models.model import Model
from relatum.core.job import Job


def fit_file(model: Model, settings: Fitting, inputs: list[Path], output: Path) -> None:
    counts = settings.evaluations, settings.fresh_evaluations
    fits = [fit(model, person, settings.seed, *counts) for person in PEOPLE.read(inputs[0])]
    model.store(FITS, output, fits)


def main(job: Job, settings: Fitting) -> None:
    fit_file(Model(settings.model), settings, job.inputs, job.outputs[0])
