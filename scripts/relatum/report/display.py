"""Numbers and names as a reader sees them, on the page and in LaTeX. All is plain text."""

import re
from typing import Any

import pandas as pd

from relatum.core.prose import capital as capital
from relatum.core.prose import counted as counted
from relatum.core.prose import joined as joined


def decimals(value: float, places: int = 2) -> str:
    """A number with so many places, or nothing if it is missing."""
    return "" if pd.isna(value) else f"{value:z.{places}f}"


def beside(value: float, *limits: float, places: int = 2) -> str:
    """A number with enough places not to be rounded up to a limit that it is below."""
    while places < 12 and any(value < limit <= round(value, places) for limit in limits):
        places += 1
    return decimals(value, places)


def no_zero(value: float, places: int = 3) -> str:
    """A number that cannot exceed 1, without its leading zero."""
    return re.sub(r"\b0\.", ".", decimals(value, places))


def percent(value: float) -> str:
    """A proportion, as every sentence and table gives it."""
    return "" if pd.isna(value) else f"{value:z.1%}"


def with_minus(text: str) -> str:
    """The text with a real minus sign for each hyphen that begins a number."""
    return re.sub(r"(?<![\w)%-])-(?=\.?\d)", "−", text)


def people(count: int) -> str:
    """As in "1 person" and "2 people"."""
    return counted(int(count), "person", "people")


def label(value: float | str) -> str:
    """A number in its shortest form, or a word as it is."""
    return value if isinstance(value, str) else f"{value:g}"


def words(measure: str) -> str:
    """A column's name in words."""
    return "response time" if measure == "rt" else measure.replace("_", " ")


def p_value(p: float, limit: float = 0.05) -> str:
    """A probability as APA style gives it in a table, never rounded up to its deciding `limit`."""
    if p < 0.001 or p > 0.999:
        return "< .001" if p < 0.001 else "> .999"
    return beside(p, limit, places=3).removeprefix("0")


def p_relation(p: float) -> str:
    """What follows the letter p in a sentence: `= .032` or `< .001`."""
    text = p_value(p)
    return text if text[0] in "<>" else f"= {text}"


def effect_name(effect: str) -> str:
    """An effect's name in words, with × in an interaction."""
    return " × ".join(map(words, effect.split(":")))


def contrast_name(contrast: str) -> str:
    """One level minus another, with a real minus sign."""
    return str(contrast).replace(" - ", " − ")


def degrees(df: float) -> str:
    """Degrees of freedom, with decimals only if they were corrected."""
    return decimals(df, 2).removesuffix(".00")


def eta_squared(value: float) -> str:
    """An effect size that is never shown as 0."""
    return "< .001" if value < 0.0005 else no_zero(value)


def reported(row: Any) -> tuple[float, float, float, str]:
    """An ANOVA row's df and p as they are reported, with the name of their correction."""
    if pd.notna(row.hf_p):
        return row.hf_df1, row.hf_df2, row.hf_p, "Huynh-Feldt"
    if pd.notna(row.gg_p):
        return row.gg_df1, row.gg_df2, row.gg_p, "Greenhouse-Geisser"
    return row.df1, row.df2, row.p, ""


def anova(table: pd.DataFrame) -> pd.DataFrame:
    """An ANOVA's table for a reader."""
    rows = []
    for row in table.itertuples():
        df1, df2, p, correction = reported(row)
        names = (words(row.measure), effect_name(row.effect))
        df = "" if pd.isna(df1) else f"{degrees(df1)}, {degrees(df2)}"
        rows.append(
            (*names, df, decimals(row.F), p_value(p), eta_squared(row.partial_eta_sq), correction)
        )
    return pd.DataFrame(rows, columns=["Measure", "Effect", "df", "F", "p", "η²ₚ", "Correction"])
