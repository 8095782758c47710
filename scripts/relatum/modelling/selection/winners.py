"""Which model fits best: by person, by count, and across the group."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.core.tables import Tables
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.info import DatasetInfo
from relatum.stats.classical import goodness_of_fit
from relatum.stats.hierarchy import fitting, shares

MOST_ON_BOUND = 0.5
CRITERIA = ("aic", "bic", "fresh_aic")
SELECTION = (
    *("model_set", "criterion", "condition", "model", "n", "wins", "share", "mean_weight"),
    *("expected_frequency", "exceedance", "protected_exceedance", "omnibus_risk"),
)


def winners(fits: pd.DataFrame, criterion: str = "aic") -> pd.DataFrame:
    """Each participant's best fit. A tie goes to the smaller k, and a failed fit never wins."""
    scored = fits.dropna(subset=criterion)
    ranked = scored.assign(_rounded=scored[criterion].round(9)).sort_values(
        ["_rounded", "k", "model"]
    )
    return ranked.drop_duplicates("participant").set_index("participant").sort_index()


def select_models(fits: pd.DataFrame, participants: pd.DataFrame, about: DatasetInfo) -> Tables:
    """The tables of model selection."""
    people = kept_people(participants, about).set_index("participant")
    models = list(fits["model"].unique())
    fits = fits[fits["participant"].isin(people.index)]
    fits = fits.assign(condition=people["condition"].reindex(fits["participant"]).to_numpy())
    model_sets = {"all": fits}
    if "memory" in models and len(models) > 1:
        model_sets["without_memory"] = fits[fits["model"] != "memory"]

    best = winners(fits)
    known = [name for name in (*about.preset_factors, *about.factors) if name in people]
    table = people.loc[best.index, list(dict.fromkeys([*known, "condition"]))].join(
        best[["model", "aic"]]
    )
    guessing = fits[fits["model"] == "random"].set_index("participant")["aic"]
    table["aic_gain"] = guessing.reindex(best.index) - best["aic"]
    for criterion in CRITERIA[1:]:
        table[f"model_{criterion}"] = winners(fits, criterion)["model"].reindex(best.index)
    if "without_memory" in model_sets:
        table["model_without_memory"] = winners(model_sets["without_memory"])["model"].reindex(
            best.index
        )

    rows = [
        {"model_set": name, "criterion": criterion} | row
        for name, chosen in model_sets.items()
        for criterion in CRITERIA
        for row in _group_selection(chosen, criterion)
    ]
    return {
        "best_models": table.reset_index(),
        "selection": pd.DataFrame(rows, columns=SELECTION),
        "selection_tests": _tests(table, people, models, about),
        "edges": edge_table(fits),
    }


def _group_selection(fits: pd.DataFrame, criterion: str) -> Iterator[dict[str, object]]:
    models = list(fits["model"].unique())
    for condition, own in fits.dropna(subset=criterion).groupby("condition"):
        scores = own.pivot(index="participant", columns="model", values=criterion)
        log_evidence = -scores.reindex(columns=models).fillna(np.inf).to_numpy(float) / 2
        wins = winners(own, criterion)["model"].value_counts().reindex(models, fill_value=0)
        columns = {
            "condition": condition,
            "model": models,
            "n": len(scores),
            "wins": wins.to_numpy(),
        }
        columns["share"] = wins.to_numpy() / len(scores)
        columns["mean_weight"] = special.softmax(log_evidence, axis=1).mean(0)
        found = fitting.select(log_evidence, stream(0, "selection"))
        counts = found.counts[:, 0]
        columns["expected_frequency"] = (1 + counts.mean(0)) / (len(models) + len(scores))
        columns["exceedance"] = shares.exceedance(counts)
        columns["protected_exceedance"] = shares.protected_exceedance(counts)
        columns["omnibus_risk"] = shares.omnibus_risk(counts)
        yield from pd.DataFrame(columns).to_dict("records")


def _tests(
    best: pd.DataFrame, people: pd.DataFrame, models: list[str], about: DatasetInfo
) -> pd.DataFrame:
    """Whether the models win equally often in each condition."""
    rows = []
    for condition in people["condition"].unique():
        counts = best.loc[best["condition"] == condition, "model"].value_counts()
        it = goodness_of_fit(counts.reindex(models, fill_value=0))
        rows.append(
            (about.condition, condition, it.n, it.statistic, it.df1, it.p, it.reason, it.p_exact)
        )
    columns = ["factor", "condition", "n", "statistic", "df", "p", "reason", "p_exact"]
    table = pd.DataFrame(rows, columns=columns)
    for name in {*about.preset_factors[:1]} - {*table}:  # a preset's main factor has a column
        table.insert(0, name, table["condition"].where(table["factor"] == name))
    return table


def names_in(column: pd.Series) -> pd.Series:
    """The parameters that `at_edge` or `at_bound` lists, each with its row's index."""
    return column.astype(object).map(str.split, na_action="ignore").explode().dropna()


def edge_table(fits: pd.DataFrame) -> pd.DataFrame:
    """How often each parameter ended at an edge of its range, and at one that only the search
    sets."""
    rows = []
    for model, own in fits[fits["status"] != "failed"].groupby("model", sort=False):
        edges, bounds = (list(names_in(own[each])) for each in ("at_edge", "at_bound"))
        rows += [
            (model, it, len(own), edges.count(it), bounds.count(it)) for it in sorted(set(edges))
        ]
    return pd.DataFrame(rows, columns=["model", "parameter", "n", "at_edge", "at_bound"])


def held_by_bounds(fits: pd.DataFrame, people: pd.DataFrame) -> dict[tuple[str, str], str]:
    """By condition and model, why it is named no winner: most of its fits, or most of those that
    win, end on a bound that only the search sets. `people` has those who count, by condition."""
    fits = fits.dropna(subset="nll")
    conditions = fits["participant"].map(people.set_index("participant")["condition"])
    best = fits["participant"].map(winners(fits)["model"])
    found = {}
    for (condition, model), own in fits.groupby([conditions, "model"]):
        won = own[best[own.index] == model]
        for rows, which in ((own, "fits"), (won, "winning fits")):
            names = names_in(rows["at_bound"])
            if (count := names.index.nunique()) > MOST_ON_BOUND * len(rows):
                counts = listing(f"{name} in {n}" for name, n in names.value_counts().items())
                found[condition, model] = (
                    f"{count} of the {len(rows)} {which} of {model} end on a bound that its theory "
                    f"does not set: {counts}. Widen that range under `ranges`, or fix the "
                    "parameter there."
                )
                break
    return found


def main(job: Job) -> None:
    """Select among the fitted models, for the participants who were kept."""
    given, about = read_inputs(job)
    write_outputs(job, select_models(**given, about=about), about.simulated)
