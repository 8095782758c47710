"""The tables of model selection and of the evidence, as a reader sees them."""

from typing import Any

import pandas as pd

from relatum.report.display import decimals, no_zero, p_value, words
from relatum.report.tables import with_interval


def shown_selection(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each model and condition, with its wins by each criterion."""
    keys = ["model_set", "condition", "model"]
    by = {
        name: table[table["criterion"] == name].set_index(keys)
        for name in ("aic", "bic", "fresh_aic")
    }
    shown = pd.DataFrame(index=by["aic"].index)
    for name, heading in {
        "aic": "AIC wins",
        "bic": "BIC wins",
        "fresh_aic": "Fresh AIC wins",
    }.items():
        if len(by[name]):
            shown[heading] = (
                by[name]["wins"].reindex(shown.index).map(lambda wins: decimals(wins, 0))
            )
    shown["Akaike weight"] = by["aic"]["mean_weight"].map(no_zero)
    shown["Protected exceedance"] = by["aic"]["protected_exceedance"].map(no_zero)
    shown = shown.reset_index().set_axis(["Models", "Condition", "Model", *shown.columns], axis=1)
    shown["Models"] = shown["Models"].map(lambda name: name.replace("_", " "))
    return shown if shown["Models"].nunique() > 1 else shown.drop(columns="Models")


def _with_interval(table: pd.DataFrame, value: str, ends: str = "ci") -> pd.Series:
    return with_interval(table[[value, f"{ends}_low", f"{ends}_high"]], 2)


def _keys(table: pd.DataFrame, *names: str) -> dict[str, pd.Series]:
    return {name.capitalize(): table[name] for name in ("condition", *names)}


def shown_shares(table: pd.DataFrame) -> pd.DataFrame:
    """The model frequencies, for a reader."""
    columns = {
        "Share [95% CI]": _with_interval(table, "share"),
        "Protected exceedance": table["protected_exceedance"].map(no_zero),
        "Wins by own evidence": [f"{row.wins} of {row.n}" for row in table.itertuples()],
        "Undecided": table["n_undecided"].map(lambda it: f"{it or ''}"),
        "Withheld": table["reason"].fillna(""),
    }
    return _filled(_keys(table, "model") | columns)


def _filled(columns: dict[str, Any]) -> pd.DataFrame:
    """Without the columns that are empty."""
    table = pd.DataFrame(columns)
    return table.loc[:, (table != "").any()] if len(table) else table


def _in_own_units(table: pd.DataFrame, *names: str) -> pd.Series:
    """A value and its interval, with decimals that suit each parameter."""
    groups = table.groupby(["model", "parameter"])[list(names)]
    cells = {i: it for _, rows in groups for i, it in with_interval(rows).items()}
    return pd.Series(cells, table.index, object)


def shown_population(table: pd.DataFrame) -> pd.DataFrame:
    """The population means, for a reader."""
    ends, mean = table[["prior_low", "prior_high"]].to_numpy(float), ("mean", "ci_low", "ci_high")
    columns = {
        "Range": [f"{low:.3g} to {high:.3g}" for low, high in ends],
        "Followers": table["followers"].map(lambda count: decimals(count, 1)),
        "Their mean [95% CI]": _in_own_units(table, *mean).where(table["among"] == "followers", ""),
        "As the only model": _in_own_units(table, *(f"alone_{it}" for it in mean)),
        "Withheld": table["reason"].fillna(""),
    }
    return _filled(_keys(table, "model", "parameter") | columns)


def shown_effects(table: pd.DataFrame) -> pd.DataFrame:
    """The effects on parameters, for a reader."""
    columns = {
        it.capitalize(): table[it].fillna("")
        for it in ("model", "parameter", "term", "contrast", "among")
    }
    columns |= {
        "Logit [95% CI]": _with_interval(table, "estimate"),
        "P of its sign": table["probability_sign"].map(p_value, na_action="ignore").fillna(""),
        "In its units": _in_own_units(table, "difference", "difference_low", "difference_high"),
        "As the only model": _with_interval(table, "alone_estimate", "alone_ci").where(
            table["among"] == "followers", ""
        ),
        "Withheld": table["reason"].fillna(""),
    }
    return _filled(columns)


def shown_prediction(table: pd.DataFrame) -> pd.DataFrame:
    """The held-out scores, for a reader."""
    columns = {
        "Gain over guessing [95% CI]": _with_interval(table, "gain"),
        "Behind the best [95% CI]": _with_interval(table, "behind", "behind"),
        "Unreliable": [f"{row.n_unreliable}" for row in table.itertuples()],
    }
    return pd.DataFrame(
        _keys(table.assign(trials=table["trials"].map(words)), "trials", "model") | columns
    )


SHOWN = {
    "shares": (shown_shares, "The models' shares of the population"),
    "population": (shown_population, "Population means of the parameters"),
    "prediction": (shown_prediction, "Held-out prediction, in log probability a person"),
}
