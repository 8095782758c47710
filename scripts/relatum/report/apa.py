"""Numbers and sentences in APA style. Sentences are HTML, with users' text escaped."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.report.display import (
    decimals,
    degrees,
    effect_name,
    no_zero,
    p_relation,
    reported,
    words,
)
from relatum.report.tables import with_interval


def p_phrase(p: float) -> Markup:
    """As in "p = .032"."""
    return Markup("<i>p</i> {}").format(p_relation(p))


def estimate(value: float, low: float, high: float) -> str:
    """A value with its interval, for a sentence. A dash is a limit that the data do not set."""
    text = with_interval(pd.DataFrame([[value, low, high]])).iloc[0]
    return text.replace(" [", ", 95% CI [")


def anova_sentence(row: Any) -> Markup:
    """One row of an ANOVA as a sentence."""
    kind = "interaction" if ":" in row.effect else "effect"
    subject = f"The {kind} of {effect_name(row.effect)} on {words(row.measure)}"
    if pd.isna(row.F):
        return Markup("{} is undefined: {}.").format(subject, row.reason)
    df1, df2, p, correction = reported(row)
    eta = "< .001" if row.partial_eta_sq < 0.0005 else f"= {no_zero(row.partial_eta_sq)}"
    return Markup("{} was {}significant, <i>F</i>({}, {}) = {}, {}, η²ₚ {}{}.").format(
        *(
            subject,
            "" if p < 0.05 else "not ",
            degrees(df1),
            degrees(df2),
            decimals(row.F),
            p_phrase(p),
            eta,
        ),
        f" ({correction} correction)" if correction else "",
    )


def statistic_sentence(subject: str, row: Any) -> Markup:
    """A test of `stats.classical`, from its row in a table. A chi-square gives its exact p."""
    name = row.statistic_name
    if pd.isna(row.statistic):
        return Markup("{}: the test is undefined, since {}.").format(subject, row.reason)
    if name == "sign":
        form = Markup("{}: {} of {} people above it, sign test {}.")
        return form.format(subject, degrees(row.statistic), row.n, p_phrase(row.p))
    value = no_zero(row.statistic) if name == "r" else decimals(row.statistic)
    if name == "chi_square":
        form = Markup("{}: χ²({}, <i>N</i> = {}) = {}, exact {}.")
        return form.format(subject, degrees(row.df1), row.n, value, p_phrase(row.p_exact))
    df = ", ".join(degrees(each) for each in (row.df1, row.df2) if pd.notna(each))
    return Markup("{}: <i>{}</i>({}) = {}, {}.").format(subject, name, df, value, p_phrase(row.p))
