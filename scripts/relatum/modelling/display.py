"""The tables of model selection and of the evidence, as a reader sees them."""

from typing import Any

import pandas as pd

from relatum.modelling.selection.verdicts import exceedance
from relatum.report.display import contrast_name, decimals, no_zero, p_value, words
from relatum.report.tables import places_for, with_interval

EXCEEDANCE = "Protected exceedance probability"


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
        "fresh_aic": "AIC wins when run again",
    }.items():
        if len(by[name]):
            shown[heading] = (
                by[name]["wins"].reindex(shown.index).map(lambda wins: decimals(wins, 0))
            )
    shown["People"] = by["aic"]["n"].map("{:,}".format)
    shown["Akaike weight"] = by["aic"]["mean_weight"].map(no_zero)
    shown[EXCEEDANCE] = by["aic"]["protected_exceedance"].map(exceedance)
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
        "Model frequency [95% CrI]": _with_interval(table, "share"),
        EXCEEDANCE: table["protected_exceedance"].map(exceedance),
        "People for whom it wins": [f"{row.wins} of {row.n}" for row in table.itertuples()],
        "Undecided": table["n_undecided"].map(lambda it: f"{it or ''}"),
        "Not given, since": table["reason"].fillna(""),
    }
    return pd.DataFrame(_keys(table, "model") | columns)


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
        "People it describes": table["followers"].map(lambda count: decimals(count, 1)),
        "Their mean [95% CrI]": _in_own_units(table, *mean).where(
            table["among"] == "followers", ""
        ),
        "If it described everyone": _in_own_units(table, *(f"alone_{it}" for it in mean)),
        "Not given, since": table["reason"].fillna(""),
    }
    return pd.DataFrame(_keys(table, "model", "parameter") | columns)


def in_units(effect: Any) -> str:
    """An effect in its parameter's units, with decimals that suit the width of its interval."""
    ends = effect.difference_low, effect.difference_high
    places = places_for(pd.Series([ends[1] - ends[0]]), 2)
    return with_interval(pd.DataFrame([[effect.difference, *ends]]), places).iloc[0]


def shown_effects(table: pd.DataFrame) -> pd.DataFrame:
    """The effects on parameters, for a reader."""
    columns = {
        it.capitalize(): table[it].fillna("") for it in ("model", "parameter", "term", "contrast")
    }
    columns["Contrast"] = columns["Contrast"].map(contrast_name)
    columns["Among"] = table["among"].replace({"followers": "those it describes"}).fillna("")
    columns |= {
        "Logit [95% CrI]": _with_interval(table, "estimate"),
        "Probability of that sign": table["probability_sign"]
        .map(p_value, na_action="ignore")
        .fillna(""),
        "In its units": [in_units(it) for it in table.itertuples()],
        "If it described everyone": _with_interval(table, "alone_estimate", "alone_ci").where(
            table["among"] == "followers", ""
        ),
        "Not given, since": table["reason"].fillna(""),
    }
    return pd.DataFrame(columns)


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
    "shares": (shown_shares, "Model frequencies"),
    "population": (shown_population, "Population means of the parameters"),
    "prediction": (shown_prediction, "Held-out prediction, in log probability for each person"),
}
