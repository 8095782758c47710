"""Tables as a reader sees them, on the page and in LaTeX."""

import re
from math import nan

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.report import display
from relatum.report.latex import latex_tables
from relatum.report.layout import finish, panels
from relatum.report.lettering import breadth, readable, wrapped
from relatum.report.plotting import legend, styles
from relatum.report.section import Table
from relatum.report.tables import levels, numbers, shown
from support import typeset

AWKWARD = [
    *(
        r"\input{x} 50% & $up_^~#",
        "[a]",
        "*b",
        "José Ñu ß",
        "参加者",
        "α = −0.2 → η²ₚ",
        "😀",
        "",
        "?`",
    ),
    *("two\nlines", "x" * 150, "many words " * 20, "\u200b\u0301", "Ж", '"<|>"'),
]


def test_headings_are_words_and_an_interval_joins_its_value():
    table = pd.DataFrame(
        {"rate": [0.1, 0.25], "mean_x": [-0.0001, 0.5], "low": [nan, 0.25], "p": [0.5, 0]}
    )
    columns = {("mean_x", "low", "p"): "Mean", "p": "p", "absent": "Absent"}
    assert shown(table, columns, ["rate"]).to_dict("list") == {
        "Rate": ["0.10", "0.25"],
        "Mean": ["0.000 [–, 0.500]", "0.500 [0.250, 0.000]"],
        "p": [".500", "< .001"],
    }
    assert list(shown(table.assign(simulated=True))) == ["Rate", "Mean x", "Low", "p"]


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=6, unique=True))
def test_a_column_has_even_decimals_and_no_negative_zero(values):
    for texts in (numbers(pd.Series(values)), levels(pd.Series(values))):
        assert texts.str.partition(".")[2].str.len().nunique() == 1
        assert not any(re.fullmatch(r"-[0.]*", each) for each in texts)


def test_only_a_leading_zero_is_dropped():
    assert [display.no_zero(it) for it in (-0.0001, -0.25, 10.5)] == [".000", "-.250", "10.500"]


def test_latex_compiles_and_fits_with_awkward_labels_and_many_rows(tmp_path):
    table = pd.DataFrame({AWKWARD[0]: AWKWARD * 12, "p": "< .001", AWKWARD[4]: AWKWARD[::-1] * 12})
    text = typeset(tmp_path, latex_tables([Table(" ".join(AWKWARD[:6]), table, "")], "Simulated."))
    assert text.count(".001") == len(table) and "(continued)" in text and "Simulated." in text


@given(st.text(st.sampled_from("ab 参\n"), max_size=200), st.integers(8, 60))
def test_a_label_is_wrapped_to_its_room(text, letters):
    assert breadth(wrapped(text, letters)) <= letters


@pytest.mark.parametrize("label", ["W" * 300, "WM@ " * 60, "参" * 90, "\U000f0123" * 30, "i" * 500])
@pytest.mark.parametrize("count", [1, 3])
def test_no_label_pushes_a_legend_off_its_figure(label, count):
    figure, _ = panels(count)
    legend(figure, styles([label, f"{label} too", "short"]))
    finish(figure)
    figure.draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)


def test_a_minus_sign_is_real_and_a_hyphen_stays():
    text = "[-0.5, -.2] -3% a-1 2024-01 1e-05 (a)-1"
    assert display.with_minus(text) == "[−0.5, −.2] −3% a-1 2024-01 1e-05 (a)-1"


def test_a_character_that_no_font_has_is_given_by_its_code():
    assert readable("α参\U000f0123") == "α参<U+F0123>"
