"""The tables of model selection and of the evidence, as a reader sees them."""

import pandas as pd

from relatum.report.display import decimals, no_zero, words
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
        "Wins": [f"{row.wins} of {row.n}" for row in table.itertuples()],
        "Share [95% CI]": _with_interval(table, "share"),
        "Protected exceedance": table["protected_exceedance"].map(no_zero),
        "Withheld": table["status"].map(lambda it: "" if it == "ok" else words(it)),
    }
    return pd.DataFrame(_keys(table, "model") | columns)


def shown_population(table: pd.DataFrame) -> pd.DataFrame:
    """The population means, for a reader."""
    table = table[table["status"] != "too_few"]
    means = table.groupby(["model", "parameter"])[["mean", "ci_low", "ci_high"]]
    ends = table[["prior_low", "prior_high"]].to_numpy(float)
    columns = {
        "Followers": table["followers"].map(lambda count: decimals(count, 1)),
        "Mean [95% CI]": pd.Series(
            {i: it for _, rows in means for i, it in with_interval(rows).items()},
            table.index,
            object,
        ),
        "Range": [f"{low:.3g} to {high:.3g}" for low, high in ends],
        "Withheld": table["reason"].fillna(""),
    }
    return pd.DataFrame(_keys(table, "model", "parameter") | columns)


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
    "shares": (shown_shares, "Model shares by evidence, under a prior of 1 a model"),
    "population": (shown_population, "Population means of the parameters"),
    "prediction": (shown_prediction, "Held-out prediction, in log probability a person"),
}
