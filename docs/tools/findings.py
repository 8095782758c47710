"""The tables and figures of docs/explanation/findings.md, from docs/paper/tables/."""

from dataclasses import replace

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from published import PAPER, STUDY, TABLES, counts_of, fitted, table

from relatum.adaptation import claims
from relatum.adaptation.analysis import thresholds
from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.config import Reported
from relatum.adaptation.figures import pathways
from relatum.adaptation.measures import Measures
from relatum.report.plotting import Drawn
from relatum.report.scorecard import Judged, judge_all, shown_claims
from relatum.report.tables import Columns, shown, with_interval
from relatum.stats import estimates
from relatum.stats.estimates import Estimate

LIKELIHOOD = ("ml_threshold", "ml_ci_low", "ml_ci_high")


def scorecard() -> pd.DataFrame:
    judged = claims.judge(TABLES, Reported(STUDY, {}, {}))
    rows = shown_claims(pd.DataFrame(judged, columns=Judged._fields))
    columns = {
        "claim": "Claim",
        "quantity": "Value",
        "theirs": "Published",
        "ours": "Ours [95% CI]",
    }
    counts = rows["n"].map("{:,}".format)
    return rows[list(columns)].rename(columns=columns).assign(n=counts, Verdict=rows["verdict"])


def _fall_in_threshold(run: Measures) -> Estimate:
    """A search has no even grid to take shares over. Of the claim's small and large β, these are
    the nearest to each other. The sign with the smaller fall counts."""
    fits = fitted("intermediate_search")["thresholds"].set_index(["feature", "beta"])
    at = fits.loc[run.feature, [*LIKELIHOOD, "ml_n"]]
    return min(
        estimates.difference(*(Estimate(*at.loc[sign * beta]) for beta in (0.2125, 0.6625)))
        for sign in (-1, 1)
    )


def other_features() -> pd.DataFrame:
    """The claims that the paper makes for size, by the same criteria. It finds these alike."""
    own = [
        replace(it, measure=_fall_in_threshold) if it.id == "intermediate_step" else it
        for it in claims.CLAIMS
        if not it.id.startswith(("threshold", "simplified"))
    ]
    table = pd.DataFrame({"Claim": [it.claim for it in own]})
    for feature in ("color", "number"):
        judged = judge_all(own, Measures(TABLES, STUDY, feature))
        rows = shown_claims(pd.DataFrame(judged, columns=Judged._fields))
        table[feature.capitalize()] = (rows["ours"] + " ").where(rows["n"] > 0, "") + rows[
            "verdict"
        ]
    return table


def figure_4() -> pd.DataFrame:
    fits = fitted("reversal")["thresholds"]
    left_out = (
        table("reversal", "pathways").groupby("feature")[["n_not_learnt", "n_excluded"]].sum()
    )
    columns: Columns = {
        LIKELIHOOD: "Threshold",
        "logistic_in": "Logistic in",
        "ml_fit_p": "Fit, p",
        "n_not_learnt": "Did not learn",
        "n_excluded": "No clear pathway",
        ("threshold", "ci_low", "ci_high"): "By the paper's method",
    }
    fits["logistic_in"] = fits["ml_power"].map(lambda it: f"α^{it:g}" if it else "log α")
    return shown(fits.join(left_out, "feature"), columns, ["feature"])


def learning_times() -> pd.DataFrame:
    """As the archive counts them: among the networks that passed both criteria."""
    times = table("learning_time", "learning_times")
    times = times.pivot(
        index=["feature", "alpha", "network"], columns="phase", values="pairs_to_criterion"
    )
    rows = []
    for feature in PAPER.experiments["learning_time"].features:
        own, kept = times.loc[feature], times.loc[feature].dropna()
        means = (f"{kept[it].mean():.1f} ± {kept[it].sem():.1f}" for it in (1, 2))
        rows.append((feature, *means, f"{len(own) - len(kept)} of {len(own)}"))
    return pd.DataFrame(rows, columns=["Feature", "First rule", "Reversal", "Missed a criterion"])


def speeds() -> pd.DataFrame:
    """A column for each feature. The smaller a deviance, the better that predictor."""
    rows = pd.read_csv(TABLES / "speeds.csv").query("pathway != 'excluded' and k_before > 0")
    logs = np.log(rows[["alpha", "rate_ratio", "k_start", "k_before", "delta_z_before"]].abs())
    logs = logs.set_axis(["a", "eta", "k0", "k", "z"], axis=1)
    logs["y"] = (rows["pathway"] == "relational").astype(int)
    found = {}
    for feature, own in logs.groupby(rows["feature"], sort=False):
        start, before = smf.ols("k0 ~ a", own).fit(), smf.ols("k ~ a + z", own).fit()
        predictors = {"ηα²": "eta + 2 * a", "ηα": "eta + a", "ηK": "eta + k"}
        fits = {name: smf.logit(f"y ~ I({it})", own).fit(disp=0) for name, it in predictors.items()}
        found[str(feature).capitalize()] = {
            "K before any training": f"α^{start.params['a']:.2f}",
            "K before the reversal": (
                f"α^{before.params['a']:.2f} × |ΔZ|^{before.params['z']:.2f}, R² = "
                f"{before.rsquared:.2f}"
            ),
            "The linear layer's share of that": (
                f"{(rows['k_linear_before'] / rows['k_before'])[own.index].median():.0%}"
            ),
            **{
                f"Deviance of the pathway, from {name}": f"{-2 * it.llf:.0f}"
                for name, it in fits.items()
            },
            "ηK where the pathways tie": f"{np.exp(-np.divide(*fits['ηK'].params)):.2f}",
            "The threshold's exponent in η": _exponent(rows.loc[own.index]),
        }
    return pd.DataFrame(found).rename_axis(" ").reset_index()


def _exponent(rows: pd.DataFrame) -> str:
    grid = Grid(["alpha", "rate_ratio"], "alpha", ["alpha", "rate_ratio"], independent=True)
    counts = pd.crosstab(
        [rows[each] for each in grid.columns], "n_" + rows["pathway"]
    ).reset_index()
    exponents = thresholds.tables(counts, grid)["threshold_exponents"]
    return with_interval(exponents[["exponent", "ci_low", "ci_high"]]).item()


def figures() -> dict[str, Drawn]:
    experiments = STUDY.experiments
    drawn = {"pathways": pathways.pathways(fitted("reversal"), experiments["reversal"])}
    if "intermediate" in experiments:
        parts = [fitted(it)["thresholds"] for it in experiments if it.startswith("intermediate")]
        fits = pd.concat(parts, ignore_index=True)
        every = experiments["intermediate"].model_copy(
            update={"features": list(fits["feature"].unique())}
        )
        drawn["intermediate"] = pathways.thresholds({"thresholds": fits}, every)
        counts = counts_of("intermediate").query("beta < 0")
        counts = counts.assign(alpha_1=counts["alpha"], alpha_2=-counts["beta"])
        drawn["two_rules"] = pathways.pathway_map(
            {"pathways": counts}, PAPER.experiments["two_rules"]
        )
    return drawn
