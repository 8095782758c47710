"""Formulas, held against patsy's reading of the notation that it shares with R."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from patsy import ModelDesc

from relatum.stats.formula import parse, term_name

RANDOM = " + (1 | g)"
SIDES = st.recursive(
    st.sampled_from("abcd"),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["({} {} {})", "{} {} {}"]),
        inner,
        st.sampled_from("+-*:"),
        inner,
    ),
    max_leaves=6,
)


def names(terms):
    return [term_name(it) for it in terms]


@given(SIDES)
def test_terms_are_those_of_patsy(side):
    theirs = ModelDesc.from_formula(side).rhs_termlist
    ours = parse(f"y ~ {side}{RANDOM}").fixed
    assert {frozenset(map(str, it)) for it in ours} == {
        frozenset(each.name() for each in it.factors) for it in theirs
    }


@pytest.mark.parametrize(
    ("side", "expected"),
    [
        ("b:a + a + b", "(Intercept) a b b:a"),
        ("0 + a/b", "a a:b"),
        ("(a + b + c)^2 - 1 - b:a", "a b c a:c b:c"),
        ("scale(log(key.rt)) + I(x^2) + `größe`", "(Intercept) scale(log(key.rt)) I(x^2) größe"),
        ("log(x+.5) + I(x / 10)", "(Intercept) log(x+.5) I(x/10)"),
        (
            "scale(x, center = TRUE) + scale(z, scale=F)",
            "(Intercept) scale(x) scale(z,scale=FALSE)",
        ),
    ],
)
def test_terms_have_rs_names_and_order(side, expected):
    found = names(parse(f"y ~ {side}{RANDOM}").fixed)
    assert [it.replace(" ", "") for it in found] == expected.split()


def test_groups_nest_and_have_an_intercept_unasked():
    found = parse("y ~ a * b + (a | school/`pupil id`) + (1 || item)")
    assert {term_name(group): names(terms) for group, terms, _ in found.random} == {
        "school": ["(Intercept)", "a"],
        "school:`pupil id`": ["(Intercept)", "a"],
        "item": ["(Intercept)"],
    }
    assert found.columns() == ["y", "a", "b", "school", "pupil id", "item"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ open('made', 'w') + (1 | g)", "none of its functions"),
        ("y ~ I(x + z) + (1 | g)", "expected a number"),
        ("y ~ I(x + 1 * 2) + (1 | g)", r"expected `\)`"),
        ("y ~ scale(x, center = FALSE) + (1 | g)", "expected `TRUE`"),
        ("y ~ poly(x, 2) + (1 | g)", "For a curve"),
        ("y ~ x + (1 | g), family = binomial", "the formula alone"),
        ("y ~ x", r"Add `\+ \(1 \| participant\)`"),
        ("y ~ x + (0 | g)", "a random term"),
        ("y ~ x^2 + (1 | g)", r"I\(x\^2\)"),
        ("y ~ y + (1 | g)", "on the left only"),
        ("y = x", "expected `~`"),
        ("y ~ x + (1 | g) + (x | g)", "each random effect once"),
        ("y ~ " + "*".join("abcdefghij") + RANDOM, "200 terms"),
        ("y ~ " + "(" * 400, "brackets"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)


@given(st.lists(st.sampled_from([*"ab01+-*:/^()|`", "log(", "(1|h)"]), max_size=12).map("".join))
def test_any_text_is_parsed_or_refused(side):
    try:
        assert parse(f"y ~ {side}{RANDOM}").columns()[0] == "y"
    except ValueError as error:
        assert type(error) is ValueError
