"""Numbers and sentences in APA style. Sentences are HTML, with users' text escaped."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.report.display import decimals, degrees, no_zero, p_value, reported


def _p(p: float) -> Markup:
    text = p_value(p)
    return Markup("<i>p</i> {}").format(text if text[0] in "<>" else f"= {text}")


def anova_sentence(row: Any) -> Markup:
    kind = "interaction" if ":" in row.effect else "effect"
    subject = f"The {kind} of {row.effect.replace(':', ' × ')} on {row.measure.replace('_', ' ')}"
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
            _p(p),
            eta,
        ),
        f" ({correction} correction)" if correction else "",
    )


def _subject(test: str) -> str:
    fixed = {
        "generalisation_aligned_by_rotation": "Aligned generalisation by rotation (Yates)",
        "generalisation_aligned_by_rotation_uncorrected": "The same without the correction",
        "entropy_accuracy_r_all": "Entropy and final accuracy, before any exclusion",
        "entropy_accuracy_r_after_age": "Entropy and final accuracy, after the age exclusion",
        "entropy_accuracy_r_kept": "Entropy and final accuracy, among those kept",
        "age_anova": "Age by cell",
        "cells_before_after": "Cell sizes before and after exclusion",
        "gender_before_after": "Gender before and after exclusion",
        "gender_by_condition": "Gender by cell",
    }
    return fixed.get(
        test, f"Generalisation against chance ({test.removeprefix('generalisation_')})"
    )


def _chi_square(subject: str, n: int, df: float, statistic: float, p: float, reason: str) -> Markup:
    if pd.isna(statistic):
        return Markup("{}: undefined, since {}.").format(subject, reason)
    form = Markup("{}: χ²({}, <i>N</i> = {}) = {}, {}.")
    return form.format(subject, degrees(df), n, decimals(statistic), _p(p))


def test_sentence(row: Any) -> Markup:
    subject = _subject(row.test)
    if pd.notna(row.df2):
        form = Markup("{}: <i>F</i>({}, {}) = {}, {}.")
        return form.format(
            subject, degrees(row.df1), degrees(row.df2), decimals(row.statistic), _p(row.p)
        )
    if row.test.startswith("entropy") and pd.notna(row.statistic):
        form = Markup("{}: <i>r</i>({}) = {}, {}.")
        return form.format(subject, degrees(row.df1), no_zero(row.statistic), _p(row.p))
    return _chi_square(subject, row.n, row.df1, row.statistic, row.p, row.reason)


def selection_sentence(row: Any) -> Markup:
    subject = f"Wins by AIC against equal shares ({row.condition})"
    return _chi_square(subject, row.n, row.df, row.statistic, row.p, row.reason)


def threshold_sentence(row: pd.Series, over: str, others: list[str]) -> Markup:
    where = ", ".join([row["feature"], *(f"{name} = {row[name]:g}" for name in others)])
    if pd.isna(row["threshold"]):
        return Markup("For {} there is no threshold: {}.").format(where, row["reason"])
    interval = (
        "" if pd.isna(row["ci_low"]) else f", 95% CI [{row['ci_low']:.3g}, {row['ci_high']:.3g}]"
    )
    form = Markup("For {} the pathways are equally likely at {} = {:.3g}{}, <i>N</i> = {:,}.")
    return form.format(where, over, row["threshold"], interval, row["n"])
