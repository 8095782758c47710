"""What the page says of simulated people whose truth is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import special

from relatum.modelling.settings import Dataset


def top_level(**settings):
    return Dataset(**{"trials": "unused"} | settings)


def answered(table, odds):
    is_right = np.random.default_rng(0).random(len(table)) < special.expit(odds)
    wrong = table["target"].map({"f": "j", "j": "f"})
    return table.assign(response=table["target"].where(is_right, wrong), reward=is_right * 1)


@pytest.mark.parametrize(("quick", "slow"), [("rested", "tired"), ("tired", "rested")])
def test_the_summary_says_who_did_better_and_who_learnt_faster(analysed, quick, slow):
    cells = product(range(13), range(1, 5), range(6), range(4))
    table = pd.DataFrame(cells, columns=["participant", "block", "shown", "item"])
    table["group"] = np.where(table["participant"] % 2, quick, slow)
    table["set_size"], table["target"] = 3 + 3 * (table["block"] % 2), "f"
    table.loc[table["item"] % 2 == table["block"] % 2, "target"] = "j"
    odds = table["shown"] * np.where(table["group"] == quick, 0.7, 0.1) - (table["set_size"] == 6)
    design = {"between": ["group"], "within": ["set_size"], "curves": ["shown"], "reset": "block"}
    design["exclusions"] = {"participants": ["12"]}
    found = analysed(answered(table, odds), kind=top_level, **design)
    section, text = found.section(), found.text()
    summary = " ".join(it.finding for it in section.questions)
    assert f"group (higher for {quick} than {slow})" in summary
    assert "set size (higher for 3 than 6)" in summary
    assert f"group (faster for {quick} than {slow})" in summary
    assert section.main_figure == "curves"
    assert "set_size" not in text.replace("factor(set_size)", "")
    assert text.count("Reward followed accuracy") == 1 and "on reward" not in text
    assert "choices of 12 participants, out of 13." in text
    assert "right answer changed" not in text  # after a reset an item is another


@pytest.mark.parametrize(
    ("targets", "said"),
    [
        (["ffjj"], "The right answer changed at block 3."),
        (["ffjj", "ffff"], "The right answer changed for some people at block 3."),
        (["ffff", "jjjj"], None),
    ],
)
def test_a_reversal_is_named_and_a_trend_is_called_linear(analysed, targets, said):
    cells = product(range(6), range(1, 5), range(10))
    rows = [(who, block, targets[who % len(targets)][block - 1]) for who, block, _ in cells]
    table = answered(pd.DataFrame(rows, columns=["participant", "block", "target"]), 1)
    table["reward"] = np.random.default_rng(1).integers(2, size=len(table))
    found = analysed(table, kind=top_level)
    finding, text = found.section().questions[0].finding, found.text()
    assert said in finding if said else "right answer" not in finding
    assert "The linear effect of block" in text and "only the linear trend" in text
    assert "on reward" in text
