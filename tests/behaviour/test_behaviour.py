"""From a trial table to exclusions and tests, against R."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from relatum.alignment.raw_logs import read_raw_logs
from relatum.behaviour import exclusions
from relatum.behaviour.analysis import analyse
from relatum.data.description import describe_trials
from relatum.data.import_log import ImportLog
from relatum.data.trials import read_trials
from support import COHORT, SYNTHETIC, assert_matches_r, dataset, few_people


def screened(trials, **rules):
    about = describe_trials(trials, dataset().reading(), ImportLog())
    return exclusions.screen(
        trials, about, dataset(replication=True, exclusions=rules).screening()
    ), about


def participants(trials, **rules):
    return screened(trials, **rules)[0]["participants"]


@pytest.fixture(scope="module")
def trials():
    return read_trials(COHORT / "trials.csv", dataset().reading())[0]


def analysis(trials, sum_of_squares=2):
    tables, about = screened(trials)
    settings = dataset(replication=True, sum_of_squares=sum_of_squares).analysing()
    return analyse(tables | {"trials": trials}, about, settings)


def test_exclusions_equal_r(trials):
    expected = pd.read_csv(COHORT / "expected_participants.csv")
    pd.testing.assert_frame_equal(
        participants(trials)[expected.columns], expected, check_dtype=False, rtol=1e-8
    )


@pytest.mark.parametrize("measure", ["accuracy", "distance_error"])
def test_the_anova_equals_r_with_both_types_of_sums_of_squares(trials, measure):
    path = COHORT / f"expected_anova_{measure}.csv"
    second, third = (analysis(trials, n)["anova"].query(f"measure == '{measure}'") for n in (2, 3))
    assert_matches_r(second, path)
    expected = pd.read_csv(path).set_index("effect").loc[third["effect"], ["F_type3", "p_type3"]]
    np.testing.assert_allclose(third[["F", "p"]], expected, rtol=1e-8)


def test_the_other_tests_equal_r(trials):
    assert_matches_r(analysis(trials)["tests"], COHORT / "expected_tests.csv", "test")


def test_the_chi_squares_have_exact_p_values_which_decide(trials):
    found = analysis(trials)
    tests, counts = found["tests"].set_index("test"), found["generalisation"]
    right, n = counts.query("condition == 'aligned'")[["correct", "n"]].to_numpy().T
    binomial = stats.binomtest(right.sum(), n.sum()).pvalue
    assert tests.loc["generalisation_aligned", "p_exact"] == pytest.approx(binomial)
    fisher = stats.fisher_exact([right, n - right]).pvalue
    assert tests.loc["generalisation_aligned_by_rotation", "p_exact"] == pytest.approx(fisher)
    main = found["sensitivity"].query("effect == 'aligned' and sample == 'kept'")
    assert main["p"].item() == pytest.approx(binomial)
    assert tests.query("statistic_name == 'chi_square'")["p_exact"].notna().all()


def test_the_raw_logs_exclusions_equal_the_authors():
    people = participants(read_raw_logs(SYNTHETIC / "raw_a", dataset().reading())[0]).query(
        "status != 'kept'"
    )
    expected = pd.read_csv(SYNTHETIC / "raw_a/expected_excluded.csv")
    assert dict(people[["participant", "status"]].to_numpy()) == dict(expected.to_numpy())


def test_exclusion_rules_can_be_turned_off(trials):
    assert set(participants(trials, age_from=None, entropy_fraction=0)["status"]) == {"kept"}


def test_everyone_tied_at_the_entropy_cut_is_kept():
    trials = few_people(20)
    ids = trials["participant"].unique()
    trials.loc[trials["participant"].isin(ids[:4]), ["response_x", "response_y"]] = 1.0
    people = participants(trials)
    assert set(people["status"]) == {"kept"}
    assert exclusions.summary(people)["n_at_cut"][0] == 4


@pytest.mark.parametrize("how", ["absent rows", "empty answers", "empty block"])
def test_someone_who_lacks_a_block_is_incomplete(tmp_path, how):
    trials = few_people(8)
    lacking = (trials["participant"] == "p003") & (trials["block"] == 4).fillna(False)
    if how == "absent rows":
        trials = trials[~lacking]
    else:
        trials.loc[lacking, "block" if how == "empty block" else ["response_x", "response_y"]] = (
            None
        )
    trials.to_csv(tmp_path / "trials.csv", index=False)
    people = participants(read_trials(tmp_path / "trials.csv", dataset().reading())[0])
    found = people.loc[people["status"] != "kept", ["participant", "status", "reason"]]
    assert found.to_numpy().tolist() == [["p003", "incomplete", "no answer in block 4"]]


def test_a_missing_answer_is_wrong_and_has_no_distance():
    trials = pd.DataFrame(
        {"participant": "a", "item": "", "trial": range(4), "block": 1, "kind": "choice"}
        | {"target_x": [1, 6, 1, 6], "response_x": [1, 1, 1, np.nan]}
    )
    (row,) = screened(trials)[0]["scores"].itertuples()
    assert (row.accuracy, row.distance_error) == (0.5, pytest.approx(1 / 3))
    assert (row.chance_accuracy, row.chance_distance_error) == (0.5, 0.5)


def test_an_undefined_test_does_not_stop_the_others(trials):
    perfect, final = trials.copy(), trials["kind"] == "generalise"
    targets = trials.loc[final, ["target_x", "target_y"]].to_numpy()
    perfect.loc[final, ["response_x", "response_y"]] = targets
    tests = analysis(perfect)["tests"].set_index("test")
    assert "all zero" in tests.loc["generalisation_aligned_by_rotation", "reason"]
    assert tests.loc["generalisation_aligned", "statistic"] == 29
