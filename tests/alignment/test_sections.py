"""Which doubts the page sets against a winner."""

import pandas as pd
import pytest

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.modelling.impostors.settings import OUTCOMES
from relatum.modelling.sections.models import _answer, _belief, _is_doubt, _reconciled
from relatum.modelling.selection.verdicts import NO_WINNER
from relatum.report.section import Verdict

LEADERS = pd.Series({"aligned": "aligner", "misaligned": "regression"})
MISS, WON = "misses the data", "by AIC, aligner wins most often in aligned"


@pytest.mark.parametrize(
    ("verdict", "said"),
    [
        (
            ("predictive", "aligner, aligned", MISS),
            "But `aligner` does not behave like the people.",
        ),
        (("predictive", "regression, misaligned", MISS), "Some checks weaken that."),
        (("predictive", "regression, aligned", MISS), ""),
        (
            ("impostors", WON, OUTCOMES["too"]),
            "But `aligner` would also have won if people had followed a rival model.",
        ),
        (("impostors", WON, OUTCOMES["not"]), ""),
    ],
)
def test_only_a_doubt_about_the_clear_winner_qualifies_it(verdict, said):
    doubted = [it for it in [Verdict(*verdict, "")] if _is_doubt(it, LEADERS, "AIC")]
    assert (_belief(doubted, LEADERS[["aligned"]]) if doubted else "") == said


def test_no_row_is_undecided_where_every_model_misses():
    rows = [("predictive", f"a, {it}", "too few people to tell", "") for it in ("x", "y")]
    missed = [Verdict("posterior predictive", "y", "every model misses", "")]
    shown = _reconciled(pd.DataFrame(rows, columns=Verdict._fields), missed)["verdict"]
    assert list(shown) == ["too few people to tell", "misses in the posterior predictive check"]


def test_each_share_names_its_condition():
    columns = {"model": "a", "n": 30, "wins": 0, "share": [0.9, 0.8], "ci_low": 0.7}
    verdicts = [Verdict("evidence", it, "a is the commonest", "") for it in LEADERS.index]
    said = _answer(pd.DataFrame(columns, LEADERS.index), verdicts, "evidence")
    assert "90.0% of the population in aligned and 80.0% in misaligned" in said


def test_every_built_in_model_is_explained():
    assert all(each.meaning for each in WITH_NETWORKS.values())


@pytest.mark.parametrize(
    ("verdict", "said"),
    [
        (
            "a is the commonest",
            "clear winner in every condition: it is the best for 9 of 11 people. The verdict rests "
            "on how much better it fits each person, and not on that count",
        ),
        ("no clear winner", "clear winner in any condition: `a` is the best for 9 of only 11 peo"),
        (NO_WINNER, "named the winner in any condition, since too many of the estimates for the"),
    ],
)
def test_a_verdict_on_all_conditions_has_its_reason_and_its_people(verdict, said):
    columns = {"model": "a", "n": [5, 6], "wins": [4, 5], "protected_exceedance": 0.7}
    verdicts = [Verdict("selection", it, verdict, "") for it in LEADERS.index]
    assert said in _answer(pd.DataFrame(columns, LEADERS.index), verdicts, "selection")
