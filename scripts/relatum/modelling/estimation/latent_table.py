"""The table of step models' values on each trial."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd
from numpy.typing import ArrayLike

from relatum.core.job import Job
from relatum.data.files import read_inputs, write_outputs
from relatum.modelling.estimation.latents import KEYS, TRACES

Traces = Mapping[str, Mapping[str, ArrayLike]]  # what `latents` gives, by participant


def latent_table(trials: pd.DataFrame, by_model: Iterable[tuple[str, Traces]]) -> pd.DataFrame:
    """A row for each model and learning trial, with the `participant` and `trial` of `trials`."""
    learning = trials[trials["kind"] != "generalise"]
    rows, numbers = learning.groupby("participant").indices, learning["trial"].to_numpy()
    parts = [
        pd.DataFrame({"participant": who, "trial": numbers[rows[who]], "model": model, **columns})
        for model, traces in by_model
        for who, columns in traces.items()
    ]
    return (
        pd.concat(parts, ignore_index=True)
        if parts
        else pd.DataFrame(columns=[*KEYS, "probability"])
    )


def main(job: Job) -> None:
    """Write latents.csv."""
    trials, description, _, *traces = job.inputs
    given, about = read_inputs(replace(job, inputs=[trials, description]))
    by_model = ((path.stem, TRACES.read(path)) for path in traces)
    write_outputs(job, {"latents": latent_table(given["trials"], by_model)}, about.simulated)
