"""A table of finished fits, as a source."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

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
from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.report.labels import with_labels

TEXTS = ("participant", "model", "participant_status", "simulated", "status", "at_edge", "at_bound")
NUMBERS = ("k", "n_choices", "nll", "fresh_nll", "fresh_nll_se", "failed_evaluations")
Imported = tuple[pd.DataFrame, list[str]]  # the fits, and notes on them


def import_fits(
    path: Path,
    reading: Reading,
    models: list[str] | None = None,
    built_in: Sequence[ModelSpec] = (),
    headers: Mapping[str, str] | None = None,
    adapt: Callable[[pd.DataFrame, list[str]], pd.DataFrame] = lambda table, _: table,
) -> Imported:
    """The fits of these `models`, or of all. For a table of another form, `headers` gives our name
    for each of its own, and `adapt` changes its rows and may add notes."""
    declared = {each.name: Model(each) for each in built_in}
    numbers = dict.fromkeys(
        [*NUMBERS, *(it for each in declared.values() for it in each.parameters)]
    )
    names = [*TEXTS, *reading.preset_factors, *numbers, *(reading.between_columns() or [])]
    known = {**(headers or {}), **{canonical(name): name for name in names}}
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
    parse_numbers(table, [name for name in numbers if name in table], problems)
    table["model"] = relabel(table["model"], {name: name for name in declared})
    table = adapt(table, notes)
    counts = table["model"].map({name: float(model.k) for name, model in declared.items()})
    table["k"] = table["k"].fillna(counts) if "k" in table else counts
    if models is not None:
        if absent := set(models) - set(table["model"]):
            problems.add([f"there is no fit of {listing(sorted(absent))}, which `models` lists"])
        table = table[table["model"].isin(models)]
    _check(table, problems)
    parameters = {name: each.parameters for name, each in declared.items()}
    for name, find in (("at_edge", _edges), ("at_bound", _bounds)):
        if name not in table:
            table[name] = [
                find(it, parameters.get(it["model"], {})) for it in table.to_dict("records")
            ]
    rank = {name: i for i, name in enumerate(dict.fromkeys([*declared, *sorted(table["model"])]))}
    table = table.assign(row=table["model"].map(rank)).sort_values(["participant", "row"])
    return fit_table.complete(table.filter(dict.fromkeys(names))), notes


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


def _edges(row: dict[str, Any], known: dict[str, Parameter]) -> str:
    return " ".join(
        name
        for name, parameter in known.items()
        if (value := row.get(name, math.nan)) >= 0
        and (value < parameter.low or ranges.at_edge(parameter, value))
    )


def _bounds(row: dict[str, Any], known: dict[str, Parameter]) -> str:
    """An edge is the theory's only where a built-in model's value shows that."""

    def is_theorys(name: str) -> bool:
        value = row.get(name, math.nan)
        if name not in known or not known[name].low <= value <= known[name].high:
            return False
        return ranges.at_edge(known[name], value) and not ranges.at_bound(known[name], value)

    return " ".join(name for name in row["at_edge"].split() if not is_theorys(name))


def main(job: Job, settings: tuple[Source, list[ModelSpec]]) -> None:
    """Check a table of finished fits, and write it in our form."""
    source, built_in = settings
    write_fits(job, source, partial(import_fits, built_in=built_in))


def write_fits(job: Job, source: Source, read: Callable[..., Imported]) -> None:
    """Write the fits that `read` makes of a source, and their participants."""
    with unchanged(source_files(path := Path(source.path), source.reading), source.digest):
        fits, notes = read(path, source.reading, source.models)
    about = describe(fits, source.reading, notes)
    people = fits[["participant", *personal_columns(fits, source.reading)]].drop_duplicates()
    participants = with_labels(people.assign(entropy=None, status="kept"), fits)
    write_outputs(job, {"fits": fits, "participants": participants}, about.simulated)
    INFO.write(job.output("about.json"), about)
