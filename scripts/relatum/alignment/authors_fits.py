"""The table of fits that Aho, Roads and Love published, as a source."""

import math
from pathlib import Path

import pandas as pd

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.core.job import Job
from relatum.data.reading import Reading, Source
from relatum.data.rows.labels import relabel
from relatum.modelling.estimation import imported

AUTHORS_COLUMNS = {
    **{"pid": "participant", "align_condition": "alignment", "loss": "nll", "lr": "learning_rate"},
    **{"temp": "temperature", "lam_a_cyc": "lambda_cycle", "lam_dist": "lambda_distribution"},
}
AUTHORS_MODELS = {
    "discrete": "classifier",
    "euclidean": "regression",
    "cycle_and_distribution": "aligner",
}
AUTHORS_CHOICES, AUTHORS_OPTIONS = 30, 6


def import_fits(
    path: Path, reading: Reading, models: list[str] | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Finished fits, ours or the authors', and notes on them."""
    built_in = [each.spec() for each in WITH_NETWORKS.values()]
    return imported.import_fits(path, reading, models, built_in, AUTHORS_COLUMNS, _as_ours)


def _as_ours(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The authors' table has its own names for the models, and leaves out guessing."""
    if not _is_authors(table):
        return table
    notes.append(
        f"The random model was added, for {AUTHORS_CHOICES} choices among {AUTHORS_OPTIONS}."
    )
    return _with_random(table.assign(model=relabel(table["model"], AUTHORS_MODELS)))


def _is_authors(table: pd.DataFrame) -> bool:
    """Someone else's model may be called `euclidean` too, on a task of another size."""
    names = set(table["model"].str.casefold()) - {"random"}
    is_their_size = (
        "n_choices" not in table or table["n_choices"].dropna().eq(AUTHORS_CHOICES).all()
    )
    return bool(names and names <= set(AUTHORS_MODELS) and "alignment" in table and is_their_size)


def _with_random(table: pd.DataFrame) -> pd.DataFrame:
    lacking = ~table["participant"].isin(table.loc[table["model"] == "random", "participant"])
    numbers = table.select_dtypes("number").columns
    people = table[lacking].drop_duplicates("participant").drop(columns=numbers)
    random = people.assign(model="random", nll=AUTHORS_CHOICES * math.log(AUTHORS_OPTIONS))
    random[random.columns.intersection(["status", "at_edge", "at_bound"])] = ""
    return pd.concat([table, random], ignore_index=True).assign(n_choices=AUTHORS_CHOICES)


def main(job: Job, source: Source) -> None:
    """Check a table of finished fits, and write it in our form."""
    imported.write_fits(job, source, import_fits)
