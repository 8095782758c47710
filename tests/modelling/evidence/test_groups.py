"""From people's evidence to winners, shares, population means and verdicts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special

from relatum.alignment.interface import Parameter
from relatum.data.info import DatasetInfo
from relatum.modelling.estimation.evidence_records import (
    MILLION,
    Estimate,
    Evidence,
    HeldOut,
    Posterior,
    Predicted,
)
from relatum.modelling.evidence import prediction
from relatum.modelling.evidence.groups import group_tables, withhold
from relatum.modelling.evidence.people import evidence_table, winners
from relatum.modelling.evidence.population import population_table
from relatum.modelling.evidence.priors import prior_check
from relatum.modelling.evidence.verdicts import verdict_table
from relatum.modelling.person import Truth
from relatum.modelling.simulation.evidence_recovery import recovery_tables

INFO = DatasetInfo([], [], None, True, [], has_positions=False)
UNIT = Parameter(0, 1)


def record(who, model, value, ess=1000, draws=4096, at=None, prior=UNIT):
    """With `at`, a parameter x is known to lie within 0.01 of that quantile."""
    estimate = Estimate(value, ess**-0.5, ess, 10)
    found = Evidence(f"p{who}", model, Truth(), draws, 0, estimate, best_run=value + 5)
    if at is not None:
        drawn = (np.linspace(at - 0.01, at + 0.01, 50) * MILLION).astype(int).tolist()
        found = replace(
            found, posteriors={"x": Posterior(prior, at, at - 0.01, at + 0.01, 1, drawn)}
        )
    return replace(
        found,
        last_block=HeldOut(6, -10, replace(estimate, value=value / 5 + who % 3)),
        predicted=[Predicted(1, (0.8 if model == "a" else 0.5, 0.04), (0, 0))],
    )


def analysed(records, conditions=lambda who: "all", bounded=()):
    evidence = evidence_table(records)
    people = evidence[["participant"]].drop_duplicates()
    people["condition"] = [conditions(int(each[1:])) for each in people["participant"]]
    checks = prior_check(records, evidence, people)
    tables = withhold(group_tables(evidence, people.merge(winners(evidence)), 0), checks)
    scores = people.assign(block=1, accuracy=0.8)
    tables |= {
        "prior_check": checks,
        "prediction": prediction.prediction_table(
            prediction.held_out_table(records, evidence), people
        ),
        "predictive": prediction.predictive_table(records, evidence, people, scores, INFO),
        "population": population_table(records, people, tables["shares"], 0),
    }
    verdicts = verdict_table(evidence, tables, dict(bounded)).set_index(["check", "subject"])
    return tables, verdicts["verdict"], verdicts["detail"]


def cohort(count, follows=lambda who: "a", **options):
    return [
        record(who, model, -20 if model == follows(who) else -40, **options)
        for who in range(count)
        for model in "ab"
    ]


@pytest.mark.parametrize(
    ("value", "ess", "draws", "status", "winner"),
    [
        (-60, 1000, 4096, "ok", "a"),
        (-60, 3, 4096, "unreliable", None),
        (-80, 3, 4096, "outclassed", "a"),
        (-80, 3, 256, "unreliable", None),
        (-10, 3, 4096, "unreliable", None),
        (np.nan, 1, 4096, "failed", None),
    ],
)
def test_no_winner_is_named_while_a_rival_is_in_doubt(value, ess, draws, status, winner):
    table = evidence_table([record(0, "a", -50), record(0, "b", value, ess, draws)])
    assert list(table["status"]) == ["ok", status]
    assert list(winners(table)["model"].dropna()) == [winner] * bool(winner)


def test_a_clear_cohort():
    tables, verdicts, _ = analysed(cohort(20))
    assert list(tables["shares"]["share"]) == pytest.approx([21 / 22, 1 / 22], abs=0.005)
    assert verdicts["evidence", "all"] == "a is the commonest"
    assert verdicts["held out", "last block, all"] == "a predicts best"
    assert verdicts["posterior predictive", "all"] == "matched by a"
    assert list(tables["prediction"]["behind"]) == pytest.approx([0, 4])
    band = tables["predictive"].iloc[0]
    assert band["ci_high"] - band["mean"] == pytest.approx(1.96 * 0.2 / 20**0.5, rel=1e-3)


def test_a_leader_whose_fits_end_on_bounds_is_not_named():
    _, verdicts, details = analysed(cohort(20), bounded={("all", "a"): "Why."})
    assert (
        verdicts["evidence", "all"]
        == verdicts["held out", "last block, all"]
        == "no winner is named"
    )
    assert details["evidence", "all"] == "Why."
    loser = {("all", "b"): "Why."}
    assert analysed(cohort(20), bounded=loser)[1]["evidence", "all"] == "a is the commonest"


@pytest.mark.parametrize(
    ("doubted", "verdict"), [(1, "a is the commonest"), (5, "no winner is named")]
)
def test_the_group_has_no_winner_if_many_people_are_in_doubt(doubted, verdict):
    records = cohort(20)
    records[: 2 * doubted] = cohort(doubted, ess=3)
    _, verdicts, details = analysed(records)
    assert verdicts["evidence", "all"] == verdict
    assert "Raise `evidence.draws` to 65536" in details["evidence", "estimates"]


def test_nor_if_the_few_in_doubt_could_decide():
    """Of 40, 29 are enough for one model. 26 are not."""
    records = cohort(40, lambda who: "ab"[who >= 29])
    assert analysed(records)[1]["evidence", "all"] == "a is the commonest"
    records[:6] = cohort(3, ess=3)
    assert analysed(records)[1]["evidence", "all"] == "no winner is named"


@pytest.mark.parametrize(
    ("in_second", "verdict"),
    [(3, "the shares differ"), (17, "the shares are alike"), (15, "the data do not say")],
)
def test_whether_conditions_differ(in_second, verdict):
    records = cohort(40, lambda who: "ab"[who % 20 >= (17 if who < 20 else in_second)])
    tables, verdicts, _ = analysed(records, lambda who: "xy"[who // 20])
    own = special.betaln(18, 4) + special.betaln(in_second + 1, 21 - in_second)
    exact = own - special.betaln(18 + in_second, 24 - in_second)
    assert tables["share_test"]["log_bayes_factor"].item() == pytest.approx(exact, abs=0.03)
    assert verdicts["evidence", "between conditions"] == verdict
    gap = tables["share_differences"]["difference"][0]
    assert gap == pytest.approx((17 - in_second) / 22, abs=0.01)


@pytest.mark.parametrize(
    ("lead", "verdict"), [(0.3, "the leader depends on the ranges"), (2, "the leader stays")]
)
def test_a_lead_that_is_smaller_than_a_ranges_part_in_it(lead, verdict):
    records = [
        it for who in range(12) for it in (record(who, "a", lead), record(who, "b", 0, at=0.9))
    ]
    tables, verdicts, _ = analysed(records)
    assert verdicts["prior ranges", "all"] == verdict
    assert (verdicts["evidence", "all"] == "a is the commonest") == (verdict == "the leader stays")
    assert tables["prior_check"].query("change == 'halved'")[["low", "high"]].values.tolist() == [
        [0.5, 1]
    ]


def test_population_means_are_by_condition_in_the_parameters_units_and_of_its_followers():
    prior, records = Parameter(0.001, 1, log=True), []
    for who in range(36):
        follows, at = who % 6 < 4, (1 / 3, 2 / 3)[who % 2]
        records.append(
            record(who, "a", -20 if follows else -90, at=at if follows else 0.95, prior=prior)
        )
        records += [record(who, "b", -50), record(who, "c", -99, at=0.5)]
    table = analysed(records, lambda who: "xy"[who % 2])[0]["population"]
    own = table[table["model"] == "a"]
    assert list(own["followers"]) == pytest.approx([12, 12])
    assert list(own["mean"]) == pytest.approx([0.01, 0.1], rel=0.05)
    assert ((own["ci_low"] < [0.01, 0.1]) & (own["ci_high"] > [0.01, 0.1])).all()
    assert set(table.loc[table["model"] == "c", "status"]) == {"too_few"}


@pytest.mark.parametrize(
    ("true", "covered", "verdict"), [(0.505, 20, "as stated"), (0.6, 0, "too low")]
)
def test_recovery_sets_evidence_beside_aic_and_counts_coverage(true, covered, verdict):
    records = [replace(it, truth=Truth("a", {"x": true})) for it in cohort(20, at=0.5)]
    by_aic = pd.DataFrame(
        {"generator": "a", "model": ["a", "b"], "count": [5, 15], "share": [0.25, 0.75]}
    )
    tables = recovery_tables({"a": records}, by_aic, 0)
    assert tables["evidence_confusion"][["count", "aic_count"]].values.tolist() == [
        [20, 5],
        [0, 15],
    ]
    assert list(tables["coverage"]["covered"]) == [covered]
    assert list(tables["evidence_verdicts"]["verdict"]) == ["recovers", verdict]


def test_models_that_nobody_follows_do_not_make_conditions_alike():
    records = cohort(80, lambda who: "ab"[who % 40 >= (34 if who < 40 else 22)])
    records += [record(who, model, -60) for who in range(80) for model in "cde"]
    tables, verdicts, _ = analysed(records, lambda who: "xy"[who // 40])
    exact = special.betaln(35, 7) + special.betaln(23, 19) - special.betaln(57, 25)
    assert tables["share_test"]["log_bayes_factor"].item() == pytest.approx(exact, abs=0.03)
    assert verdicts["evidence", "between conditions"] == "the shares differ"


@pytest.mark.parametrize("fault", ["unreliable", "failed"])
def test_no_prediction_is_judged_on_estimates_that_do_not_hold(fault):
    records = cohort(12)
    for who in range(9):
        failed = Evidence(f"p{who}", "a", Truth(), 4096, 4096)
        records[2 * who] = failed if fault == "failed" else record(who, "a", -20, ess=2)
    _, verdicts, _ = analysed(records)
    assert verdicts["held out", "last block, all"] == "no winner is named"
    assert verdicts["posterior predictive", "all"] == "cannot be judged"


def test_a_parameter_that_the_data_say_nothing_of_gets_no_population_mean():
    """Over many people, the noise of their draws would pass for knowledge."""
    rng, records = np.random.default_rng(0), cohort(30, at=0.3)[::2]
    for each in records:
        for name, shape in {"idle": 1, "faint": 1.4}.items():
            drawn = (rng.beta(shape, 1, 500) * MILLION).astype(int).tolist()
            each.posteriors[name] = replace(each.posteriors["x"], quantiles=drawn)
        each.posteriors["x"].quantiles[:] *= 10
    table = analysed(records)[0]["population"]
    assert list(table["status"]) == ["ok", "uninformed", "weak"]
    assert list(table["mean"].isna()) == [False, True, True]


def test_guessers_whom_a_wide_prior_would_claim_move_the_shares():
    """For a third of the people `a` explains nothing beyond `guess`, at the end of its range."""
    records = []
    for who in range(60):
        guesses = who % 3 == 0
        records += [record(who, "a", -50 if guesses else -30, at=0.1 if guesses else 0.9)]
        records += [record(who, "guess", -49.7)]
    tables, verdicts, _ = analysed(records)
    assert verdicts["prior ranges", "all"] == "the leader stays, but the shares do not"
    halved = tables["prior_check"].query("change == 'halved'").iloc[0]
    assert halved["share"] == pytest.approx(2 / 3, abs=0.02)
    assert verdicts["evidence", "all"] == "a is the commonest"
    assert tables["shares"][["share", "ci_low", "ci_high"]].isna().all(axis=None)
    assert tables["population"]["mean"].isna().all()
    tables, verdicts, _ = analysed(records, lambda who: "xy"[who % 2])
    assert verdicts["evidence", "between conditions"] == "cannot be judged"
    assert tables["share_differences"]["difference"].isna().all()
    assert tables["share_test"]["log_bayes_factor"].isna().all()
