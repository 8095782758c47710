"""The follow-up tests and the check on exclusions, as a reader sees them."""

import pandas as pd

from relatum.alignment.behaviour.sensitivity import WITHOUT
from relatum.report.display import decimals, degrees, p_value, words

SYMBOLS = {"partial_eta_sq": "η²ₚ"}


def _interval(value: float, low: float, high: float, form: str) -> str:
    shown = "" if pd.isna(value) else format(value, form)
    return shown if pd.isna(low) else f"{shown} [{low:{form}}, {high:{form}}]"


def shown_follow_ups(table: pd.DataFrame) -> pd.DataFrame:
    """Wald's joint tests reject too often, and are in the file only to compare with emmeans."""
    rows = []
    text = table[table["kind"] != "simple_effect_wald"].fillna({"contrast": "", "reason": ""})
    for row in text.itertuples():
        df = ", ".join(degrees(each) for each in (row.df1, row.df2) if pd.notna(each))
        form = ".1f" if abs(row.se) >= 5 else ".3f"
        size = _interval(row.effect_size, row.effect_size_low, row.effect_size_high, ".2f")
        name = row.effect_size_name
        rows.append(
            {
                "Measure": words(row.measure),
                "Effect": f"{row.factor}: {row.contrast}".removesuffix(": "),
                "At": "" if pd.isna(row.by) else f"{row.by} {row.level}".removesuffix(" nan"),
                "Estimate [95%]": _interval(row.estimate, row.ci_low, row.ci_high, form),
                "Test": row.reason if pd.isna(row.p) else f"{row.test}({df}) = {row.statistic:.2f}",
                "p": p_value(row.p_adjusted),
                "Effect size [95%]": size and f"{SYMBOLS.get(name, name)} = {size}",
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
    shown = groups.unstack(sort=False).fillna("").rename(columns=lambda it: f"p {headings[it]}")
    shown["Disagree"] = table.groupby(keys)["disagrees"].any().map({True: "yes", False: ""})
    shown = shown.reset_index().rename(columns={"measure": "Measure", "effect": "Effect"})
    return shown.assign(
        Measure=shown["Measure"].map(words),
        Effect=shown["Effect"].str.replace(":", " × "),
    )
