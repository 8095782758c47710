"""The winners of the impostors and of the real people, by the same criteria."""

from pathlib import Path

import pandas as pd

from relatum.core.errors import InputError, listing
from relatum.core.tables import read_table
from relatum.modelling.estimation import fit_table
from relatum.modelling.estimation.fit_files import read_evidence, read_fits
from relatum.modelling.evidence import people as by_evidence
from relatum.modelling.impostors.settings import Testing
from relatum.modelling.person import INDEX, PEOPLE, Person
from relatum.modelling.selection.winners import winners


def read_impostors(folder: Path, rival: str) -> list[Person]:
    own = folder / "people" / f"as-{rival}"
    names = INDEX.read(own / "index.json").people
    return [person for name in names for person in PEOPLE.read(own / f"{name}.json")]


def impostors_winners(folder: Path, people: list[Person], settings: Testing) -> pd.DataFrame:
    """A row for each impostor and criterion. Its `model` is empty if a fit or estimate is bad."""
    cohort = f"as-{(rival := people[0].truth.generator)}"
    fits = fit_table.from_records(read_fits(folder, cohort, settings.fitted))
    fits = fits[fits["status"].eq("ok").groupby(fits["participant"]).transform("all")]
    found = {criterion: winners(fits, criterion)["model"] for criterion in ("aic", "bic")}
    if settings.weighed:
        evidence = by_evidence.evidence_table(read_evidence(folder, cohort, settings.weighed))
        found["evidence"] = by_evidence.winners(evidence).set_index("participant")["model"]
    rows = [
        (rival, criterion, each.truth.condition, won.get(each.participant))
        for criterion, won in found.items()
        for each in people
    ]
    return pd.DataFrame(rows, columns=["generator", "criterion", "condition", "model"])


def _unsound(folder: Path) -> pd.Series:
    """By condition, how many real people have a fit that failed or did not settle."""
    fits, best = (read_table(folder / f"{name}.csv") for name in ("fits", "best_models"))
    short = fits.loc[fits["status"] != "ok", "participant"]
    return best.loc[best["participant"].isin(short), "condition"].value_counts()


def real_wins(folder: Path, settings: Testing) -> pd.DataFrame:
    table = read_table(folder / "selection.csv").query("model_set == 'all'")
    table = table.assign(n_undecided=table["condition"].map(_unsound(folder)).fillna(0).astype(int))
    if other := set(table["model"]) - {each.model for each in settings.fitted}:
        raise InputError(
            f"Impostors must meet the same models as the fits, which also have "
            f"{listing(sorted(other))}. List the models to compare in `models`."
        )
    if settings.weighed:
        shares = read_table(folder / "evidence/shares.csv")
        table = pd.concat([table, shares.assign(criterion="evidence")])
    return table[["criterion", "condition", "model", "n", "n_undecided", "wins"]]
