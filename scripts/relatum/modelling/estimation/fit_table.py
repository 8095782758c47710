"""The tables of fits and of their predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from relatum.core.job import Job
from relatum.data.files import with_people, write_outputs
from relatum.data.info import INFO
from relatum.modelling.estimation.fit_files import Fitted, failures, read_fits
from relatum.modelling.estimation.records import Fit

LEADING = ("participant", "model", "k", "nll", "aic", "bic", "n_choices", "status")
TRAILING = ("at_edge", "at_bound", "failed_evaluations", "fresh_nll", "fresh_nll_se", "fresh_aic")


def from_records(records: Sequence[Fit]) -> pd.DataFrame:
    """The table of these fits."""
    plain = {*LEADING, *TRAILING}
    rows = [
        {k: v for k, v in vars(each).items() if k in plain}
        | each.parameters
        | ({"reason": each.error} if each.error else {})
        for each in records
    ]
    return complete(pd.DataFrame(rows) if rows else pd.DataFrame(columns=LEADING, dtype=float))


def complete(fits: pd.DataFrame) -> pd.DataFrame:
    """Add the criteria, and put the columns in order."""
    others = [name for name in fits if name not in LEADING + TRAILING]
    fits = fits.reindex(columns=[*LEADING, *others, *TRAILING]).reset_index(drop=True)
    return fits.assign(
        k=fits["k"].astype(int),
        aic=2 * fits["k"] + 2 * fits["nll"],
        bic=fits["k"] * np.log(fits["n_choices"]) + 2 * fits["nll"],
        fresh_aic=2 * fits["k"] + 2 * fits["fresh_nll"],
        status=np.select(
            [fits["nll"].isna(), fits["status"] == "unsettled"], ["failed", "unsettled"], "ok"
        ),
    )


def predictions(records: Sequence[Fit], widest_axis: float) -> pd.DataFrame:
    """The table of what each fit predicts for each block."""
    rows = [
        (each.participant, each.model, block.block, block.accuracy, block.distance / widest_axis)
        for each in records
        for block in each.predictions
    ]
    return pd.DataFrame(
        rows, columns=["participant", "model", "block", "accuracy", "distance_error"]
    )


def main(job: Job, models: list[Fitted]) -> str:
    """Join a data set's fits into one table, and their predictions into another."""
    folder = job.outputs[0].parent
    about, fits = INFO.read(folder / "about.json"), read_fits(folder, "data", models)
    table = with_people(from_records(fits), folder, about)
    predicted = predictions(fits, about.widest_axis)
    if not about.has_positions:
        del predicted["distance_error"]
    tables = {"fits": table, "predictions": predicted}
    write_outputs(job, tables, about.simulated)
    return failures(fits, "fits.csv")
