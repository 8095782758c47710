"""Selection among fits, and the verdicts on it."""

import numpy as np
import pytest

from relatum.alignment.authors_fits import import_fits
from relatum.data.description import describe
from relatum.data.info import DatasetInfo
from relatum.modelling.selection import verdicts
from relatum.modelling.selection.winners import select_models, winners
from support import dataset, outside

INFO = DatasetInfo(between=[], factors=[], condition=None, simulated=False, notes=[])


def selected(fits, about=INFO):
    people = fits.drop_duplicates("participant")[["participant", *about.factors]]
    people = people.assign(status="kept")
    return select_models(fits, people, about) | {"fits": fits, "participants": people}


def test_the_published_fits_give_the_papers_counts():
    fits, notes = import_fits(outside("published/aho_fits.csv"), reading := dataset().reading())
    tables = selected(fits, describe(fits, reading, notes))
    wins = tables["selection"].set_index(["criterion", "condition", "model"])["wins"]
    assert (wins["aic", "aligned", "aligner"], wins["aic", "misaligned", "aligner"]) == (187, 120)
    assert wins["bic", "misaligned", "random"] == 135
    assert tables["selection_tests"]["statistic"].round(2).tolist() == [417.46, 130.29]
    said = verdicts.verdict_table(tables, describe(fits, reading, notes)).iloc[0]
    assert list(said[["subject", "verdict"]]) == ["aligned", "no winner is named"]


def test_a_tie_goes_to_the_smaller_k_and_a_failed_fit_never_wins(fits_of):
    fits = fits_of(1, a=(3, 10, 10), b=(1, 12, 12), c=(0, np.nan, np.nan))
    assert winners(fits)["model"].tolist() == ["b"]


def test_akaike_weights_and_bic_have_their_closed_forms(fits_of):
    tables = selected(fits_of(2, a=(1, 10, 10), b=(1, 10 + np.log(3), 10)))
    weights = tables["selection"].query("criterion == 'aic'")["mean_weight"]
    assert weights.tolist() == pytest.approx([0.75, 0.25])
    assert tables["fits"]["bic"][0] == pytest.approx(20 + np.log(30))


def test_selection_is_given_with_and_without_memory(fits_of):
    best = selected(fits_of(1, memory=(2, 5, 5), aligner=(5, 9, 9), random=(0, 50, 50)))[
        "best_models"
    ]
    assert best.loc[0, ["model", "model_without_memory"]].tolist() == ["memory", "aligner"]


@pytest.mark.parametrize(
    ("people", "rival", "selection", "noise"),
    [
        (20, (5, 20, 21), "rival is the commonest", "selection holds"),
        (20, (5, 20, 60), "no clear winner", "selection depends on refitting noise"),
        (20, (5, 43, 43.1), "depends on the criterion", "selection holds"),
        (2, (5, 20, 20), "no clear winner", None),  # with no noise the check could not fail
    ],
)
def test_verdicts_on_selection_and_noise(fits_of, people, rival, selection, noise):
    table = verdicts.verdict_table(selected(fits_of(people, random=(0, 50, 50), rival=rival)), INFO)
    said = dict(table[["check", "verdict"]].to_numpy())
    assert said == {"selection": selection} | ({"refitting noise": noise} if noise else {})


@pytest.mark.parametrize(
    ("column", "value", "count", "verdict"),
    [
        ("at_edge", "rate", 20, "rival is the commonest"),
        ("at_bound", "beta", 10, "rival is the commonest"),
        ("at_bound", "beta", 11, "no winner is named"),
        ("status", "unsettled", 2, "rival is the commonest"),
        ("status", "unsettled", 3, "no winner is named"),
    ],
)
def test_no_winner_rests_on_bounds_or_on_searches_that_did_not_settle(
    fits_of, column, value, count, verdict
):
    fits = fits_of(20, random=(0, 50, 50), rival=(5, 20, 20)).assign(at_bound="")
    fits.loc[fits.index[fits["model"] == "rival"][:count], column] = value
    tables = selected(fits)
    assert verdicts.verdict_table(tables, INFO)["verdict"][0] == verdict
    assert tables["selection"].query("criterion == 'aic'")["wins"].tolist() == [0, 20]


def test_fits_on_different_bounds_add_up_and_a_losers_do_not_count(fits_of):
    fits = fits_of(20, loser=(1, 50, 50), rival=(5, 20, 20))
    fits["at_bound"] = np.resize(["x", "beta", "x", "noise", "x", ""], 40)
    said = verdicts.verdict_table(selected(fits), INFO).iloc[0]
    assert said["detail"].startswith("14 of the 20 fits of rival end on a bound")
    fits.loc[fits["model"] == "rival", "at_bound"] = ""
    assert verdicts.verdict_table(selected(fits), INFO)["verdict"][0] == "rival is the commonest"


@pytest.mark.parametrize(
    ("people", "gap", "verdict"),
    [
        (60, 0, "follows the data"),
        (60, -0.4, "misses the data"),
        (2, -0.1, "too few people to tell"),
    ],
)
def test_verdicts_on_predictions(fits_of, people, gap, verdict):
    tables = selected(fits_of(people, random=(0, 50, 50)))
    rows = tables["participants"].assign(block=1, distance_error=0.1)
    tables["scores"] = rows.assign(accuracy=np.resize([0.7, 0.9], people))
    tables["predictions"] = rows.assign(model="random", accuracy=0.8 + gap)
    assert verdicts.verdict_table(tables, INFO)["verdict"].tolist() == [verdict]


def test_a_predictive_verdict_names_the_measure_that_misses(fits_of):
    tables = selected(fits_of(20, random=(0, 50, 50)))
    rows = tables["participants"][["participant"]].assign(block=1, accuracy=0.5)
    tables["scores"] = rows.assign(distance_error=0.05)
    tables["predictions"] = rows.assign(model="random", distance_error=0.2)
    assert verdicts.verdict_table(tables, INFO)["detail"].iloc[-1] == (
        "In block 1 its distance error is 0.200, against 0.050 in the data of 20 people."
    )
