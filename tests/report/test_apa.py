from math import nan
from types import SimpleNamespace

import pytest

from relatum.report import apa, display

BLOCK = {
    **{"measure": "accuracy", "effect": "block", "F": 134.9, "partial_eta_sq": 0.2351},
    **{"df1": 4, "df2": 1756, "p": 1e-99, "hf_df1": 3.3166, "hf_df2": 1455.987, "hf_p": 1e-84},
}


def test_a_corrected_effect_names_its_correction():
    assert apa.anova_sentence(SimpleNamespace(**BLOCK)).striptags() == (
        "The effect of block on accuracy was significant, F(3.32, 1455.99) = 134.90, p < .001, "
        "η²ₚ = .235 (Huynh-Feldt correction)."
    )


def test_a_between_effect_is_uncorrected_and_its_name_is_text():
    row = BLOCK | {"effect": "<b>", "df1": 1, "df2": 439, "p": 0.0504, "hf_p": nan, "gg_p": nan}
    sentence = apa.anova_sentence(SimpleNamespace(**row))
    assert "of &lt;b&gt; on accuracy was not significant, <i>F</i>(1, 439)" in sentence
    assert "correction" not in sentence


@pytest.mark.parametrize(("p", "text"), [(0.0009, "< .001"), (0.0123, ".012"), (1, "> .999")])
def test_p_values(p, text):
    assert display.p_value(p) == text


@pytest.mark.parametrize(
    ("value", "text"), [(0.949, "0.949"), (0.94996, "0.94996"), (0.951, "0.95")]
)
def test_a_value_below_its_limit_is_never_printed_as_the_limit(value, text):
    assert display.beside(value, 0.95) == text
    assert display.p_value(0.0496) == ".0496"
