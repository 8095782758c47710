"""The evidence's tables as a reader sees them."""

import pandas as pd

from relatum.report.display import decimals, no_zero, plain, words


def _with_interval(table: pd.DataFrame, value: str, form: str, ends: str = "ci") -> list[str]:
    rows = table[[value, f"{ends}_low", f"{ends}_high"]].to_numpy(float)
    texts = ([format(each + 0, form) for each in row if pd.notna(each)] for row in rows)
    return ["{} [{}, {}]".format(*it) if len(it) == 3 else "".join(it) for it in texts]


def _keys(table: pd.DataFrame, *names: str) -> dict[str, pd.Series]:
    return {name.capitalize(): table[name] for name in ("condition", *names)}


def shown_shares(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Wins": [f"{row.wins} of {row.n}" for row in table.itertuples()],
        "Share [95%]": _with_interval(table, "share", ".2f"),
        "Protected exceedance": table["protected_exceedance"].map(no_zero),
        "Status": table["status"],
    }
    return pd.DataFrame(_keys(table, "model") | columns)


def shown_population(table: pd.DataFrame) -> pd.DataFrame:
    table = table[table["status"] != "too_few"]
    ends = plain(table[["prior_low", "prior_high"]]).to_numpy()
    columns = {
        "Followers": table["followers"].map(lambda count: decimals(count, 1)),
        "Mean [95%]": _with_interval(table, "mean", ".3g"),
        "Range": [" to ".join(row) for row in ends],
        "Caution": table["reason"].fillna(""),
    }
    return pd.DataFrame(_keys(table, "model", "parameter") | columns)


def shown_prediction(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Gain over guessing [95%]": _with_interval(table, "gain", "z.2f"),
        "Behind the best [95%]": _with_interval(table, "behind", "z.2f", "behind"),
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
