"""The tables of what participants did, as a reader sees them."""

import pandas as pd

from relatum.behaviour.scores import curve_factors
from relatum.behaviour.sensitivity import WITHOUT
from relatum.data.info import DatasetInfo
from relatum.report.display import capital, decimals, degrees, effect_name, p_value, words
from relatum.report.tables import Columns, shown, with_interval

SYMBOLS = {"partial_eta_sq": "η²ₚ"}


def _interval(value: float, low: float, high: float, form: str) -> str:
    text = "" if pd.isna(value) else format(value, form)
    return text if pd.isna(low) else f"{text} [{low:{form}}, {high:{form}}]"


def shown_follow_ups(table: pd.DataFrame) -> pd.DataFrame:
    """Of a joint test it shows the exact form alone."""
    rows = []
    text = table[table["kind"] != "simple_effect_wald"].fillna({"contrast": "", "reason": ""})
    errors = text.groupby("measure")["se"].median()
    for row in text.itertuples():
        df = ", ".join(degrees(each) for each in (row.df1, row.df2) if pd.notna(each))
        form = "z.1f" if errors[row.measure] >= 5 else "z.3f"
        size = _interval(row.effect_size, row.effect_size_low, row.effect_size_high, "z.2f")
        name = row.effect_size_name
        rows.append(
            {
                "Measure": words(row.measure),
                "Effect": f"{row.factor}: {row.contrast}".removesuffix(": "),
                "At": "" if pd.isna(row.by) else f"{row.by} {row.level}".removesuffix(" nan"),
                "Estimate [95% CI]": _interval(row.estimate, row.ci_low, row.ci_high, form),
                "Test": row.reason
                if pd.isna(row.p)
                else f"{row.test}({df}) = {row.statistic:z.2f}",
                "p": p_value(row.p_adjusted),
                "Effect size [95% CI]": size and f"{SYMBOLS.get(name, name)} = {size}",
            }
        )
    return pd.DataFrame(rows)


def shown_overall(table: pd.DataFrame) -> pd.DataFrame:
    """Those that average over the other factors."""
    return shown_follow_ups(table[table["by"].isna()]).drop(columns="At", errors="ignore")


def shown_sensitivity(table: pd.DataFrame) -> pd.DataFrame:
    """Nothing, if nobody was excluded."""
    keys, headings = ["measure", "effect"], {"kept": "with exclusions"} | WITHOUT
    if (table.groupby(keys)["n"].nunique() < 2).all():
        return pd.DataFrame()
    cells = [
        f"{p_value(p)} (n = {decimals(n, 0)})".strip() for p, n in table[["p", "n"]].to_numpy()
    ]
    groups = table.assign(cell=cells).groupby([*keys, "sample"], sort=False)["cell"].first()
    wide = groups.unstack(sort=False).fillna("").rename(columns=lambda it: f"p {headings[it]}")
    wide["Disagree"] = table.groupby(keys)["disagrees"].any().map({True: "yes", False: ""})
    wide = wide.reset_index().rename(columns={"measure": "Measure", "effect": "Effect"})
    return wide.assign(Measure=wide["Measure"].map(words), Effect=wide["Effect"].map(effect_name))


def _factors(about: DatasetInfo, *names: str) -> dict[str, str]:
    return {name: capital(words(about.name(name))) for name in names}


def shown_means(table: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """A row for each cell, and a column for each measure."""
    if table.empty:
        return pd.DataFrame()
    table = table.assign(block=table["block_name"]) if "block_name" in table else table
    names = dict.fromkeys(["condition", *about.between, *curve_factors(about), *about.within])
    factors = [it for it in names if it in table and (it != "condition" or about.between)]
    cells = table[table["measure"] == "accuracy"]
    found = shown(cells, {"n": "n"}, _factors(about, *factors)).reset_index(drop=True)
    for measure, rows in table.groupby("measure", sort=False):
        means = with_interval(rows[["mean", "ci_low", "ci_high"]]).reset_index(drop=True)
        found[f"{capital(words(measure))} [95% CI]"] = means
    return found


def shown_cells(table: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    columns: Columns = {
        "before": "Took part",
        "after": "Kept",
        "age_mean": "Mean age",
        "age_sd": "SD of age",
        **{it: f"Gender {it.removeprefix('gender_')}" for it in table if it.startswith("gender_")},
    }
    return shown(table, columns, _factors(about, *about.between))


def shown_generalisation(table: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    columns: Columns = {
        "n_people": "People",
        "n": "Trials",
        "correct": "Correct",
        "chance": "Chance",
    }
    return shown(table, columns, _factors(about, *about.between))
