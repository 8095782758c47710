"""The tests of study 2 in APA style."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.report.apa import p_phrase
from relatum.report.display import decimals, degrees, no_zero


def _subject(test: str) -> str:
    fixed = {
        "generalisation_aligned_by_rotation": "Aligned generalisation by rotation (Yates)",
        "generalisation_aligned_by_rotation_uncorrected": "The same without the correction",
        "entropy_accuracy_r_all": "Entropy and final accuracy, before any exclusion",
        "entropy_accuracy_r_after_age": "Entropy and final accuracy, after the age exclusion",
        "entropy_accuracy_r_kept": "Entropy and final accuracy, among those kept",
        "accuracy_against_chance": "Accuracy against chance",
        "age_anova": "Age by cell",
        "cells_before_after": "Cell sizes before and after exclusion",
        "gender_before_after": "Gender before and after exclusion",
        "gender_by_condition": "Gender by cell",
    }
    return fixed.get(
        test, f"Generalisation against chance ({test.removeprefix('generalisation_')})"
    )


def test_sentence(row: Any) -> Markup:
    subject, name = _subject(row.test), row.statistic_name
    if pd.isna(row.statistic):
        return Markup("{}: the test is undefined, since {}.").format(subject, row.reason)
    if name == "chi_square":
        return _chi_square(subject, row.df1, row)
    subject = subject.removesuffix(" (Yates)")
    if name == "sign":
        form = Markup("{}: {} of {} people above it, sign test {}.")
        return form.format(subject, degrees(row.statistic), row.n, p_phrase(row.p))
    df = ", ".join(degrees(each) for each in (row.df1, row.df2) if pd.notna(each))
    value = no_zero(row.statistic) if name == "r" else decimals(row.statistic)
    return Markup("{}: <i>{}</i>({}) = {}, {}.").format(subject, name, df, value, p_phrase(row.p))


def selection_sentence(row: Any) -> Markup:
    subject = f"Wins by AIC against equal shares ({row.condition})"
    if pd.isna(row.statistic):
        return Markup("{}: undefined, since {}.").format(subject, row.reason)
    return _chi_square(subject, row.df, row)


def _chi_square(subject: str, df: float, row: Any) -> Markup:
    form = Markup("{}: χ²({}, <i>N</i> = {}) = {}, exact {}.")
    return form.format(subject, degrees(df), row.n, decimals(row.statistic), p_phrase(row.p_exact))
