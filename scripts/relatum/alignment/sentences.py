"""The tests of study 2 in APA style."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.report.apa import chi_square_sentence, p_phrase
from relatum.report.display import decimals, degrees, no_zero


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


def test_sentence(row: Any) -> Markup:
    subject = _subject(row.test)
    if pd.notna(row.df2):
        form = Markup("{}: <i>F</i>({}, {}) = {}, {}.")
        return form.format(
            subject, degrees(row.df1), degrees(row.df2), decimals(row.statistic), p_phrase(row.p)
        )
    if row.test.startswith("entropy") and pd.notna(row.statistic):
        form = Markup("{}: <i>r</i>({}) = {}, {}.")
        return form.format(subject, degrees(row.df1), no_zero(row.statistic), p_phrase(row.p))
    return chi_square_sentence(subject, row.n, row.df1, row.statistic, row.p, row.reason)


def selection_sentence(row: Any) -> Markup:
    subject = f"Wins by AIC against equal shares ({row.condition})"
    return chi_square_sentence(subject, row.n, row.df, row.statistic, row.p, row.reason)
