"""Fit one model to the people in one file: one participant, or a few simulated for recovery."""

from relatum.alignment.data.person import PEOPLE
from relatum.alignment.estimation.fitting import fit
from relatum.alignment.estimation.records import FITS, Fitting
from relatum.alignment.models.model import Model
from relatum.core.job import Job


def main(job: Job, settings: Fitting) -> None:
    model, counts = Model(settings.model), (settings.evaluations, settings.fresh_evaluations)
    fits = [fit(model, person, settings.seed, *counts) for person in PEOPLE.read(job.inputs[0])]
    model.store(FITS, job.outputs[0], fits)
