"""A step model's values on each trial, such as prediction errors, at a person's parameters."""

import numpy as np

from relatum.core.job import Job
from relatum.core.records import Json
from relatum.core.stored import Stored
from relatum.modelling.estimation.fit_files import Fitted, read_fits, read_index
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import Values
from relatum.modelling.person import PEOPLE, Person

KEYS = ("participant", "trial", "model")
TRACES = Stored(dict[str, dict[str, Json]])  # by participant and column, a number for each trial


def latents(model: Model, person: Person, values: Values) -> dict[str, np.ndarray]:
    """By learning trial: the `probability` of the choice that was made, and what the model's own
    `latents` shows before it learns. A trial with no choice has NaN."""
    likelihood, chosen = Likelihood(model, person), np.full(len(person.choices), np.nan)
    probabilities = likelihood.run(values, np.random.default_rng(0)).probabilities
    chosen[likelihood.answered] = probabilities[likelihood.answered, likelihood.choices]
    shown = model.steps.latents(person, values) if model.steps else {}
    if taken := [name for name in shown if name in (*KEYS, "probability", "simulated")]:
        raise model.fault(f"shows `{taken[0]}` in `latents`, and the table has such a column")
    return {"probability": chosen} | shown


def main(job: Job, fitted: Fitted) -> None:
    """Store one model's values for everyone whose fit did not fail."""
    folder, model, found = job.outputs[0].parents[1], Model(fitted.spec), {}
    files = read_index(folder).in_view(fitted.view)
    for file, fit in zip(files, read_fits(folder, "data", [fitted]), strict=True):
        if fit.status != "failed":
            (person,) = PEOPLE.read(folder / f"people/data/{file}.json")
            columns = latents(model, person, fit.parameters)
            found[person.participant] = {name: each.tolist() for name, each in columns.items()}
    model.store(TRACES, job.outputs[0], found)
