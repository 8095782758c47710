"""A table of finished fits: ours, or the one that Aho, Roads and Love published."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from relatum.alignment.config import FACTORS
from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.data import factors
from relatum.data.description import describe
from relatum.data.factors import personal_columns
from relatum.data.files import write_outputs
from relatum.data.info import INFO
from relatum.data.locations import source_files, unchanged
from relatum.data.parsing.headers import canonical
from relatum.data.problems import Problems, parse_numbers
from relatum.data.reading import Reading, Source
from relatum.data.rows.labels import relabel
from relatum.data.rows.selection import read_export
from relatum.modelling.estimation import fit_table
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import BUILT_IN
from relatum.report.labels import with_labels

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
MODELS = {name: Model(entry.spec()) for name, entry in BUILT_IN.items()}
PARAMETERS = list(dict.fromkeys(name for model in MODELS.values() for name in model.parameters))
NUMBERS = ("k", "n_choices", "nll", "fresh_nll", "fresh_nll_se", "failed_evaluations", *PARAMETERS)


def import_fits(
    path: Path, reading: Reading, models: list[str] | None = None
) -> tuple[pd.DataFrame, list[str]]:
    between = reading.between_columns() or []
    names = [
        "participant",
        "model",
        "participant_status",
        "simulated",
        "status",
        "at_edge",
        "at_bound",
        *FACTORS,
        *NUMBERS,
        *between,
    ]
    known = AUTHORS_COLUMNS | {canonical(name): name for name in names}
    problems = Problems(f"The fits in {path}", reading)
    notes = problems.account.notes
    notes.append("These are finished fits, so there are no trials to analyse.")
    table = read_export(path, known.get, ["model", "nll"], problems).text
    table = table[(table.drop(columns=["file", "row"]) != "").any(axis=1)]
    if "participant_status" in table:
        excluded = ~table.pop("participant_status").str.casefold().isin(["kept", ""])
        count = table.loc[excluded, "participant"].nunique()
        notes.append(f"Participants whom the file marks as excluded: {count:,}.")
        table = table[~excluded].copy()
    factors.tidy_levels(table, factors.personal_columns(table, reading), problems)
    parse_numbers(table, [name for name in NUMBERS if name in table], problems)
    is_authors = _is_authors(table)
    spellings = {name: name for name in BUILT_IN} | (AUTHORS_MODELS if is_authors else {})
    table["model"] = relabel(table["model"], spellings)
    if is_authors:
        table = _with_random(table)
        notes.append(
            f"The random model was added, for {AUTHORS_CHOICES} choices among {AUTHORS_OPTIONS}."
        )
    declared = table["model"].map({name: float(model.k) for name, model in MODELS.items()})
    table["k"] = table["k"].fillna(declared) if "k" in table else declared
    if models is not None:
        if absent := set(models) - set(table["model"]):
            problems.add([f"there is no fit of {listing(sorted(absent))}, which `models` lists"])
        table = table[table["model"].isin(models)]
    _check(table, problems)
    if "at_edge" not in table:
        table["at_edge"] = [_edges(row) for row in table.to_dict("records")]
    if "at_bound" not in table:
        table["at_bound"] = [_bounds(row) for row in table.to_dict("records")]
    rank = {name: i for i, name in enumerate(dict.fromkeys([*BUILT_IN, *sorted(table["model"])]))}
    table = table.assign(row=table["model"].map(rank)).sort_values(["participant", "row"])
    return fit_table.complete(table.filter(dict.fromkeys(names))), notes


def _is_authors(table: pd.DataFrame) -> bool:
    """Someone else's model may be called `euclidean` too, on a task of another size."""
    names = set(table["model"].str.casefold()) - {"random"}
    is_their_size = (
        "n_choices" not in table or table["n_choices"].dropna().eq(AUTHORS_CHOICES).all()
    )
    return bool(names and names <= set(AUTHORS_MODELS) and "alignment" in table and is_their_size)


def _with_random(table: pd.DataFrame) -> pd.DataFrame:
    lacking = ~table["participant"].isin(table.loc[table["model"] == "random", "participant"])
    people = (
        table[lacking].drop_duplicates("participant").drop(columns=list(NUMBERS), errors="ignore")
    )
    random = people.assign(model="random", nll=AUTHORS_CHOICES * math.log(AUTHORS_OPTIONS))
    random[random.columns.intersection(["status", "at_edge", "at_bound"])] = ""
    return pd.concat([table, random], ignore_index=True).assign(n_choices=AUTHORS_CHOICES)


def _check(table: pd.DataFrame, problems: Problems) -> None:
    for name in ("participant", "model"):
        problems.at(table[table[name] == ""], name, "is empty", show=False)
    problems.at(table[table["k"].isna()], "model", "is not built in, so it needs a `k`")
    problems.at(table[(table["k"] < 0) | (table["k"] % 1 > 0)], "k", "is not a count")
    problems.at(table[table["nll"] < 0], "nll", "is negative. Is it a log-likelihood?")
    problems.at(
        table[table.duplicated(["participant", "model"], keep=False)], "model", "appears twice"
    )
    if "n_choices" in table:
        uneven = table.groupby("participant")["n_choices"].transform("nunique") > 1
        problems.at(table[uneven], "n_choices", "differs between one participant's fits")
    counts = pd.crosstab(table["participant"], table["model"]).stack()
    problems.add(
        [f"participant {who!r} has no fit of {model}" for who, model in counts.index[counts == 0]]
    )
    factors.check_between(table, problems, may_lack=False)
    if table.empty:
        problems.add(["`models` leaves no fit"])
    problems.raise_any()


def _edges(row: dict[str, float]) -> str:
    model = MODELS.get(str(row["model"]))
    return " ".join(
        name
        for name, parameter in (model.parameters if model else {}).items()
        if (value := row.get(name, math.nan)) >= 0
        and (value < parameter.low or ranges.at_edge(parameter, value))
    )


def _bounds(row: dict[str, Any]) -> str:
    """An edge is the theory's only where a built-in model's value shows that."""
    known = model.parameters if (model := MODELS.get(row["model"])) else {}

    def is_theorys(name: str) -> bool:
        value = row.get(name, math.nan)
        if name not in known or not known[name].low <= value <= known[name].high:
            return False
        return ranges.at_edge(known[name], value) and not ranges.at_bound(known[name], value)

    return " ".join(name for name in row["at_edge"].split() if not is_theorys(name))


def main(job: Job, source: Source) -> None:
    """Check a table of finished fits, and write it in our form."""
    with unchanged(source_files(path := Path(source.path), source.reading), source.digest):
        fits, notes = import_fits(path, source.reading, source.models)
    about = describe(fits, source.reading, notes)
    people = fits[["participant", *personal_columns(fits, source.reading)]].drop_duplicates()
    participants = with_labels(people.assign(entropy=None, status="kept"), fits)
    write_outputs(job, {"fits": fits, "participants": participants}, about.simulated)
    INFO.write(job.output("about.json"), about)
