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
    return Markup("<i>p</i> {}").format(p_relation(p))


def estimate(value: float, low: float, high: float) -> str:
    """With the decimals that a table would give it. A dash is a limit that the data do not set."""
    text = with_interval(pd.DataFrame([[value, low, high]])).iloc[0]
    return text.replace(" [", ", 95% CI [")


def anova_sentence(row: Any) -> Markup:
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
