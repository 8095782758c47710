"""The table of model selection as a reader sees it."""

import pandas as pd

from relatum.report.display import decimals, no_zero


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
