"""Each claim of study 2, on made-up tables like the paper's and on some unlike them."""

import numpy as np
import pandas as pd
import pytest

from relatum.alignment.claims import CLAIMS, judge
from relatum.alignment.config import Alignment
from relatum.alignment.networks.registry import PAPER_MODELS
from relatum.core.tables import write_table
from relatum.data.info import INFO, DatasetInfo

SIZES = {"aligned": 222, "misaligned": 221}
FACTORS = ["alignment", "rotation"]

# What each data set is made to show. A negative η²ₚ favours the misaligned.
LIKE = {
    **{"alignment_accuracy": 0.016, "alignment_distance_error": 0.034, "rotation_accuracy": 0.001},
    **{"block_accuracy": 0.235, "block_distance_error": 0.213, "entropy_accuracy": 0.748},
    **{"generalisation_aligned": 131 / 222, "generalisation_misaligned": 111 / 221},
    **{"aligner_wins_aligned": 187 / 222, "aligner_wins_misaligned": 120 / 221, "aligner_gain": 9},
}
UNLIKE = {
    **{"alignment_accuracy": -0.016, "alignment_distance_error": -0.034, "rotation_accuracy": 0.1},
    **{"block_accuracy": 0.05, "block_distance_error": 0.4, "entropy_accuracy": 0.3},
    **{"generalisation_aligned": 80 / 222, "generalisation_misaligned": 170 / 221},
    **{"aligner_wins_aligned": 60 / 222, "aligner_wins_misaligned": 30 / 221, "aligner_gain": -9},
}


def anova(truth):
    for name, eta in truth.items():
        effect, _, measure = name.partition("_")
        if effect in ("block", *FACTORS):
            df1, df2, epsilon = (4, 1756, 0.83) if effect == "block" else (1, 439, np.nan)
            yield {
                **{"measure": measure, "effect": effect, "n": 443, "df1": df1, "df2": df2},
                **{"hf_df1": epsilon * df1, "hf_df2": epsilon * df2},
                "F": abs(eta) / (1 - abs(eta)) * df2 / df1,
            }


def block_means(truth):
    for measure, better in (("accuracy", 1), ("distance_error", -1)):
        lead = better * truth[f"alignment_{measure}"]
        yield {"measure": measure, "condition": "aligned", "mean": 0.5 + lead}
        yield {"measure": measure, "condition": "misaligned", "mean": 0.5}


def generalisation(truth):
    for condition, n in SIZES.items():
        correct = round(n * truth[f"generalisation_{condition}"])
        yield {"condition": condition, "rotation": "rotated", "n": 50, "correct": 20}
        yield {
            "condition": condition,
            "rotation": "unrotated",
            "n": n - 50,
            "correct": correct - 20,
        }


def fits(truth):
    """Neither `memory`, which fits best, nor anyone who was excluded may count."""
    for condition, n in SIZES.items():
        gain = 20 + truth["aligner_gain"] * (condition == "aligned")
        for i in range(n + 10):
            wins = i < round(n * truth[f"aligner_wins_{condition}"])
            aic = dict.fromkeys(PAPER_MODELS, 100) | {"memory": 1}
            aic["aligner" if wins else "regression"] = 100 - (gain if wins else 2)
            person = {"participant": f"{condition}{i}", "alignment": condition, "k": 3}
            status = {"participant_status": "kept" if i < n else "entropy"}
            yield from (person | status | {"model": it, "aic": aic[it]} for it in aic)


def made_up(folder, truth):
    tables = {
        rows.__name__: pd.DataFrame(rows(truth))
        for rows in (anova, block_means, generalisation, fits)
    }
    people = tables["fits"].drop_duplicates("participant")
    tables["participants"] = people[["participant"]].assign(status=people["participant_status"])
    names = ["entropy_accuracy_r_kept", "entropy_accuracy_r_all"]
    tables["tests"] = pd.DataFrame(
        {"test": names, "statistic": [0, truth["entropy_accuracy"]], "n": [443, 491]}
    )
    for name, table in tables.items():
        write_table(folder / f"it/{name}.csv", table)
    INFO.write(folder / "it/about.json", DatasetInfo(FACTORS, FACTORS, "alignment", False, []))
    return folder


def judged(folder, **settings):
    study = Alignment(datasets={"it": {"trials": "unused", "replication": True} | settings})
    return {row.id: row for row in judge(folder, study)}


@pytest.fixture(scope="module")
def like(tmp_path_factory):
    return judged(made_up(tmp_path_factory.mktemp("like"), LIKE))


@pytest.fixture(scope="module")
def unlike(tmp_path_factory):
    return judged(made_up(tmp_path_factory.mktemp("unlike"), UNLIKE))


@pytest.mark.parametrize("name", [claim.id for claim in CLAIMS])
def test_a_claim_replicates_and_differs(like, unlike, name):
    assert (like[name].verdict, unlike[name].verdict) == ("replicates", "differs")
    assert (like[name].value, unlike[name].value) == pytest.approx((LIKE[name], UNLIKE[name]))


@pytest.mark.parametrize(
    ("settings", "left_open"),
    [
        ({"replication": False}, ""),
        ({"keep": {"site": "one"}}, ""),
        ({"sum_of_squares": 3}, ""),
        ({"exclusions": {"entropy_fraction": 0}}, ""),
        ({"exclusions": {"completeness": 0.5}}, "nothing"),
        ({"evaluations": 20}, "aligner"),
        ({"ranges": {"aligner": {"alpha": 1}}}, "aligner"),
    ],
)
def test_another_analysis_than_the_papers_is_not_judged(tmp_path, settings, left_open):
    for name, row in judged(made_up(tmp_path, LIKE), **settings).items():
        expected = "needs the real data" if name.startswith(left_open) else "replicates"
        assert row.verdict == expected, name
