"""From people's evidence to winners, shares, population means and verdicts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special

from relatum.alignment.interface import Parameter
from relatum.data.info import DatasetInfo
from relatum.modelling.checks import bands
from relatum.modelling.checks.curves import person_scores
from relatum.modelling.estimation.evidence_records import (
    MILLION,
    Estimate,
    Evidence,
    HeldOut,
    Posterior,
    Predicted,
)
from relatum.modelling.evidence import prediction
from relatum.modelling.evidence.design import design_of
from relatum.modelling.evidence.hierarchy import Hierarchy
from relatum.modelling.evidence.people import evidence_table, winners
from relatum.modelling.evidence.sampling import Member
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
        drawn = (np.linspace(at - 0.01, at + 0.01, min(ess, 200)) * MILLION).astype(int).tolist()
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
    design, models = design_of(people, people, INFO, {}), evidence["model"].unique()
    members = [Member([it for it in records if it.model == each], design, {}) for each in models]
    hierarchy = Hierarchy.sampled(design, members, 0)
    tables = hierarchy.share_tables(people.merge(winners(evidence))) | hierarchy.estimate_tables()
    scores = people.assign(block=1, accuracy=0.8)
    tables |= {
        "prediction": prediction.prediction_table(
            prediction.held_out_table(records, evidence), people
        ),
        "predictive": bands.by_block(records, evidence, people, scores, INFO),
        "predictive_curves": bands.by_curve(person_scores(people, INFO, {}, 0), people, []),
    }
    verdicts = verdict_table(evidence, tables, dict(bounded)).set_index(["check", "subject"])
    return tables, verdicts["verdict"], verdicts["detail"]


def cohort(count, follows=lambda who: "a", spread=False, **options):
    """With `spread`, `a` has a parameter in which people differ."""
    return [
        record(who, model, -20 if model == follows(who) else -40, **options | own)
        for who in range(count)
        for model in "ab"
        for own in [{"at": 0.3 + who % 5 / 10} if spread and model == "a" else {}]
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
    records = cohort(20, spread=True)
    records[: 2 * doubted] = cohort(doubted, ess=3, spread=True)
    tables, verdicts, details = analysed(records)
    assert verdicts["evidence", "all"] == verdict
    assert "Raise `evidence.draws` to 65536" in details["evidence", "estimates"]
    assert tables["shares"]["share"].isna().all() == (doubted > 1)
    assert ("draws were too few" in details["evidence", "all"]) == (doubted > 1)


def test_nor_if_the_few_in_doubt_could_decide():
    """Of 40, 29 are enough for one model. 26 are not."""
    records = cohort(40, lambda who: "ab"[who >= 29], spread=True)
    assert analysed(records)[1]["evidence", "all"] == "a is the commonest"
    records[:6] = cohort(3, ess=3, spread=True)
    assert analysed(records)[1]["evidence", "all"] == "no clear winner"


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


def test_a_model_that_ranges_penalise_leads_once_its_population_is_known():
    """Each person's own evidence favours `a`, since `b` needs a fiftieth of its range."""
    records = [
        it for who in range(16) for it in (record(who, "a", 0.3), record(who, "b", 0, at=0.7))
    ]
    tables, verdicts, _ = analysed(records)
    assert list(tables["shares"]["wins"]) == [16, 0]
    assert verdicts["evidence", "all"] == "b is the commonest"
    assert verdicts["prior ranges", "all"] == "the leader stays"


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
    assert (own["alone_mean"] > 2 * own["mean"]).all()  # the others lie at the range's top
    loser = table[table["model"] == "c"]
    assert set(loser["among"]) == {"everyone"}
    assert list(loser["mean"]) == pytest.approx([0.5, 0.5], abs=0.02)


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
    """Over many people, the noise of their draws must not pass for knowledge."""
    rng, records = np.random.default_rng(0), cohort(60, spread=True)[::2]
    for each in records:
        each.posteriors["x"].quantiles[:] *= 3
        drawn = (rng.random(600) * MILLION).astype(int).tolist()
        each.posteriors["idle"] = replace(each.posteriors["x"], quantiles=drawn)
    tables = analysed(records)[0]
    table, idle = tables["population"], tables["pooled"].query("parameter == 'idle'")
    ends = idle[["ci_low", "mean", "ci_high"]].mean()
    assert list(ends) == pytest.approx([0.025, 0.5, 0.975], abs=0.02)
    assert list(table["status"]) == ["ok", "uninformed"]
    assert list(table["mean"].isna()) == [False, True]


def test_a_wide_range_does_not_claim_the_guessers():
    """For a third of the people `a` explains a little more than `guess`, at its range's end."""
    records = []
    for who in range(60):
        guesses = who % 3 == 0
        records += [record(who, "a", -49.7 if guesses else -30, at=0.1 if guesses else 0.9)]
        records += [record(who, "guess", -50)]
    shares = analysed(records)[0]["shares"]
    assert list(shares["wins"]) == [60, 0]
    assert list(shares["share"]) == pytest.approx([41 / 62, 21 / 62], abs=0.02)
