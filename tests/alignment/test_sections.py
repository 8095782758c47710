"""Which doubts the page sets against a winner."""

import pandas as pd
import pytest

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.modelling.impostors.settings import OUTCOMES
from relatum.modelling.sections.models import _belief, _is_doubt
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
        (("predictive", "regression, aligned", MISS), "No check that was run speaks against that."),
        (
            ("impostors", WON, OUTCOMES["too"]),
            "But `aligner` would also have won if people had followed a rival model.",
        ),
        (("impostors", WON, OUTCOMES["not"]), "No check that was run speaks against that."),
    ],
)
def test_only_a_doubt_about_the_clear_winner_qualifies_it(verdict, said):
    doubted = [it for it in [Verdict(*verdict, "")] if _is_doubt(it, LEADERS, "AIC")]
    assert _belief(doubted, LEADERS[["aligned"]], bool(doubted)) == said


def test_every_built_in_model_is_explained():
    assert all(each.meaning for each in WITH_NETWORKS.values())
