"""Plain verdicts on whether the winning model deserves belief."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from relatum.core.errors import listing
from relatum.core.job import Job
from relatum.core.tables import Tables
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.info import DatasetInfo
from relatum.modelling.estimation.fit_files import Fitted, read_index
from relatum.modelling.person import LACKING, NO_OUTCOMES
from relatum.modelling.selection.winners import held_by_bounds
from relatum.report.display import counted, p_value, percent
from relatum.report.section import Verdict
from relatum.stats.intervals import mean_intervals

CLOSE = 0.05  # of accuracy, or of the widest axis
DECISIVE = 0.95
STABLE = 0.9
MANY_AT_EDGE = 0.25
FEW_UNDECIDED = 0.1  # the share of a group whose fits or evidence may be in doubt
NO_WINNER = "no winner is named"
CANNOT_BE_MADE = "cannot be made"


def exceedance(probability: float) -> str:
    """A protected exceedance probability, as every sentence and table gives it."""
    return p_value(probability, DECISIVE)


def verdict_table(tables: Tables, about: DatasetInfo) -> pd.DataFrame:
    """The verdicts on selection, on refitting noise, on edges and on predictions."""
    people = kept_people(tables["participants"], about)[["participant", "condition"]]
    fits = tables["fits"][tables["fits"]["participant"].isin(people["participant"])]
    rows = [
        *_selection(tables["selection"], fits, people),
        *_refitting_noise(fits, tables["best_models"]),
        *_edges(tables["edges"]),
    ]
    if "predictions" in tables and len(tables["predictions"]):
        rows += _predictive(people.merge(tables["predictions"]), tables["scores"])
    return pd.DataFrame(rows, columns=Verdict._fields)


def _selection(
    selection: pd.DataFrame, fits: pd.DataFrame, people: pd.DataFrame
) -> Iterator[Verdict]:
    for (model_set, condition), rows in selection.groupby(["model_set", "condition"], sort=False):
        if rows["model"].nunique() < 2:
            continue
        leaders = rows.sort_values("protected_exceedance").groupby("criterion").last()
        own = people[people["condition"] == condition]
        theirs = fits[
            fits["participant"].isin(own["participant"]) & fits["model"].isin(rows["model"])
        ]
        bounded = held_by_bounds(theirs, own).get((condition, leaders.loc["aic", "model"]))
        reason = _unfinished(theirs) or bounded
        subject = condition + (", without memory" if model_set != "all" else "")
        yield Verdict("selection", subject, *((NO_WINNER, reason) if reason else _lead(leaders)))


def _unfinished(fits: pd.DataFrame) -> str:
    """Why there is no winner, if too many people lack some model's best fit."""
    short, everyone = fits[fits["status"] != "ok"], fits["participant"].nunique()
    if (count := short["participant"].nunique()) <= FEW_UNDECIDED * everyone:
        return ""
    return (
        f"For {count} of {everyone} people a fit of {listing(short['model'].unique())} failed or "
        "did not settle: see `status` in fits.csv. Narrow its `ranges`, or fix a parameter there."
    )


def _lead(leaders: pd.DataFrame) -> tuple[str, str]:
    """A verdict and its detail, from the leader by each criterion."""
    top = leaders.loc["aic"]
    detail = (
        f"By AIC {top['model']} wins for {top['wins']} of "
        f"{counted(top['n'], 'person', 'people')}, with a protected exceedance probability of "
        f"{exceedance(top['protected_exceedance'])}."
    )
    if "bic" in leaders.index and leaders.loc["bic", "model"] != top["model"]:
        return "depends on the criterion", f"{detail} By BIC {leaders.loc['bic', 'model']} leads."
    if top["protected_exceedance"] < DECISIVE:
        return "no clear winner", detail
    fresh = leaders.loc["fresh_aic"] if "fresh_aic" in leaders.index else top
    if fresh["model"] != top["model"] or fresh["protected_exceedance"] < DECISIVE:
        return (
            "no clear winner",
            f"{detail} That lead does not hold when the best fits are run again.",
        )
    return f"{top['model']} is the commonest", detail


def has_noise(fits: pd.DataFrame) -> bool:
    """Whether some fit came out differently when it was run again."""
    return "fresh_nll" in fits and bool(((fits["fresh_nll"] - fits["nll"]).abs() > 1e-9).any())


def _refitting_noise(fits: pd.DataFrame, best: pd.DataFrame) -> Iterator[Verdict]:
    compared = best.dropna(subset="model_fresh_aic")
    if len(compared) and fits["model"].nunique() > 1 and has_noise(fits):
        same = int((compared["model"] == compared["model_fresh_aic"]).sum())
        rises = (fits["fresh_nll"] - fits["nll"]).groupby(fits["model"], sort=False).mean()
        detail = (
            f"When the best fits are run again, {same} of {len(compared)} people keep their winner."
        )
        if costs := [f"{model} {value:.1f}" for model, value in rises.items() if abs(value) > 1e-9]:
            detail += f" The mean NLL rises by: {', '.join(costs)}."
        stable = same >= STABLE * len(compared)
        verdict = "selection holds" if stable else "selection depends on refitting noise"
        yield Verdict("refitting noise", "all", verdict, detail)


def _edges(edges: pd.DataFrame) -> Iterator[Verdict]:
    for model, rows in edges[edges["at_bound"] > MANY_AT_EDGE * edges["n"]].groupby(
        "model", sort=False
    ):
        counts = [f"{row.parameter} in {row.at_bound} of {row.n} fits" for row in rows.itertuples()]
        yield Verdict("edges", model, "often at the edge of its range", "; ".join(counts) + ".")


def _predictive(predictions: pd.DataFrame, scores: pd.DataFrame) -> Iterator[Verdict]:
    """A miss is a gap in some block that is both large and beyond sampling error. The detail
    gives the widest such gap."""
    measures = [name for name in ("accuracy", "distance_error") if name in predictions]
    paired = predictions.merge(scores, on=["participant", "block"], suffixes=("", "_observed"))
    for (model, condition), rows in paired.groupby(["model", "condition"], sort=False):
        rows = rows.assign(**{name: rows[name] - rows[f"{name}_observed"] for name in measures})
        gaps = pd.concat(
            [mean_intervals(rows, ["block"], name).assign(measure=name) for name in measures],
            ignore_index=True,
        )
        critical = special.stdtrit(gaps["n"] - 1, 1 - 0.025 / len(gaps))  # Bonferroni
        large = gaps["mean"].abs() > CLOSE
        certain = gaps["mean"].abs() > critical * gaps["sd"] / np.sqrt(gaps["n"])
        verdict = (
            "misses the data"
            if (large & certain).any()
            else "too few people to tell"
            if large.any()
            else "follows the data"
        )
        deciding = gaps[large & certain] if (large & certain).any() else gaps
        worst = deciding.loc[deciding["mean"].abs().idxmax()]
        observed = rows.loc[rows["block"] == worst["block"], f"{worst['measure']}_observed"].mean()
        form = percent if worst["measure"] == "accuracy" else "{:.3f}".format
        detail = (
            f"In block {worst['block']} its {worst['measure'].replace('_', ' ')} is "
            f"{form(observed + worst['mean'])}, against {form(observed)} in the data of "
            f"{counted(worst['n'], 'person', 'people')}."
        )
        yield Verdict("predictive", f"{model}, {condition}", verdict, detail)


def left_undone(models: list[Fitted], lacks: list[str]) -> Iterator[Verdict]:
    """The models that the data do not suit, and the checks that the data do not allow."""
    for each in models:
        causes = [LACKING[it] for it in each.needs if it in lacks]
        if not each.is_meant(lacks):  # of which to speak only if it could be fitted
            causes = [] if causes else ["the data have rewards, and `models` does not list it"]
        if causes:
            yield Verdict("models", each.model, "left out", f"It is left out, since {causes[0]}.")
    if "targets" in lacks:
        detail = f"There is no accuracy to predict, since {LACKING['targets']}."
        yield Verdict("predictive", "all", CANNOT_BE_MADE, detail)
    if "outcomes" in lacks and any("rewards" in each.view for each in models):
        yield Verdict("simulation", "all", CANNOT_BE_MADE, NO_OUTCOMES)


def main(job: Job, models: list[Fitted]) -> None:
    """Say whether the winning model deserves belief."""
    given, about = read_inputs(job)
    if "scores" in given:
        given["scores"] = given["scores"].query("in_means")
    table = verdict_table(given, about)
    for row in left_undone(models, read_index(job.outputs[0].parent).lacks) if models else ():
        table.loc[len(table)] = row
    write_outputs(job, {"verdicts": table}, about.simulated)
