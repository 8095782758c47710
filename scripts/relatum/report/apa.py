"""Numbers and sentences in APA style. Sentences are HTML, with users' text escaped."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.report.display import (
    decimals,
    degrees,
    effect_name,
    eta_squared,
    no_zero,
    p_relation,
    p_value,
    reported,
    words,
)
from relatum.report.section import Table
from relatum.report.tables import with_interval


def p_phrase(p: float) -> Markup:
    """As in "p = .032"."""
    return Markup("<i>p</i> {}").format(p_relation(p))


def estimates(rows: pd.DataFrame) -> pd.Series:
    """Three columns as `value, 95% CI [low, high]`, rounded just as their table is."""
    return with_interval(rows).map(lambda it: it.replace(" [", ", 95% CI ["))


def anova_sentence(row: Any) -> Markup:
    """One row of an ANOVA as a sentence."""
    kind = "interaction" if ":" in row.effect else "effect"
    subject = f"The {kind} of {effect_name(row.effect)} on {words(row.measure)}"
    if pd.isna(row.F):
        return Markup("{} is undefined: {}.").format(subject, row.reason)
    df1, df2, p, correction = reported(row)
    eta = eta_squared(row.partial_eta_sq)
    return Markup("{} was {}significant, <i>F</i>({}, {}) = {}, {}, η²ₚ {}{}.").format(
        *(
            subject,
            "" if p < 0.05 else "not ",
            degrees(df1),
            degrees(df2),
            decimals(row.F),
            p_phrase(p),
            eta if "<" in eta else f"= {eta}",
        ),
        f" ({correction} correction)" if correction else "",
    )


def _statistic(row: Any) -> tuple[Markup, float]:
    """A test's statistic in words, and the p to quote. That of a chi-square is exact."""
    name = row.statistic_name
    if name == "sign":
        return Markup("{} of {} people above it").format(degrees(row.statistic), row.n), row.p
    value = no_zero(row.statistic) if name == "r" else decimals(row.statistic)
    if name == "chi_square":
        return Markup("χ²({}, <i>N</i> = {}) = {}").format(
            degrees(row.df1), row.n, value
        ), row.p_exact
    df = ", ".join(degrees(each) for each in (row.df1, row.df2) if pd.notna(each))
    return Markup("<i>{}</i>({}) = {}").format(name, df, value), row.p


def statistic_sentence(subject: str, row: Any) -> Markup:
    """A test of `stats.classical`, from its row in a table."""
    if pd.isna(row.statistic):
        return Markup("{}: the test is undefined, since {}.").format(subject, row.reason)
    statistic, p = _statistic(row)
    kind = {"sign": "sign test ", "chi_square": "exact "}.get(row.statistic_name, "")
    return Markup("{}: {}, {}{}.").format(subject, statistic, kind, p_phrase(p))


def statistic_table(title: str, tests: Mapping[str, Any], source: str) -> Table:
    """Those of such tests that are defined, by their subjects."""
    found = {name: _statistic(row) for name, row in tests.items() if pd.notna(row.statistic)}
    rows = [(name, text.striptags(), p_value(p)) for name, (text, p) in found.items()]
    return Table(title, pd.DataFrame(rows, columns=["Test", "Statistic", "p"]), source)
