"""Pathways, on networks whose signs are made up."""

import numpy as np
import pandas as pd
import pytest

from relatum.adaptation.analysis import changes, networks, pathways
from relatum.adaptation.analysis.settings import Grid
from relatum.stats.intervals import mean_intervals
from relatum.stats.proportions import paired


def table(rules, *histories, **columns):
    """A history has the signs of θ and of the representation at each phase's end."""
    rows = [
        {"feature": "size", "network": network, "phase": i + 1, "rule": rule, "step": 56 * rule}
        | {"theta": theta, "delta_z": slope * rules[0], "delta_z_current": slope * rule}
        | {"learnt": theta * slope * rule > 0, "diverged": np.isnan(theta)}
        | {name: values[i] for name, values in columns.items()}
        for network, history in enumerate(histories)
        for i, (rule, (theta, slope)) in enumerate(zip(rules, history, strict=True))
    ]
    return pd.DataFrame(rows)


def taken(rows):
    found = changes.change_table(rows, ["feature"])
    return [list(each) for _, each in found.groupby("network")["pathway"]]


def test_pathways_compare_the_first_phase_with_the_last():
    ends = [(-1, 1), (1, -1), (1, -1), (-1, -1), (1, 1), (np.nan, np.nan)]
    rows = table([0.5, 0.1, -0.5], *([(1, 1), (-1, -1), end] for end in ends))
    (row,) = pathways.pathway_table(rows, ["feature"]).itertuples()
    assert (row.n_relational, row.n_representational) == (1, 2)
    assert (row.n_excluded, row.n_diverged, row.fraction_relational) == (3, 1, 1 / 3)


def test_a_reversal_and_back():
    rows = table([0.5, -0.5, 0.5], [(1, 1), (-1, 1), (1, 1)], [(-1, -1), (-1, 1), (1, 1)])
    assert taken(rows) == [["relational"] * 2, ["representational", "relational"]]
    assert pathways.pathway_table(rows, ["feature"])["n_no_reversal"].item() == 2


def test_a_schedule_that_begins_with_no_rule():
    rows = table([0, 0.5, -0.5], [(1, -1), (1, 1), (-1, 1)], [(-1, 1), (1, 1), (1, -1)])
    assert taken(rows) == [["no_reversal", "relational"], ["no_reversal", "representational"]]
    assert pathways.pathway_table(rows, ["feature"])["fraction_relational"].item() == 0.5


@pytest.mark.parametrize(("middle", "kind"), [(0, "steady"), (-0.5, "ramp"), (0.2, "empty")])
def test_a_pause_or_ramp_belongs_to_the_change(middle, kind):
    """Whether or not a network has adapted by its end."""
    histories = [[(1, 1), half, (-1, 1)] for half in ((1, 1), (-1, 1))]
    rows = table([0.5, middle, -0.5], *histories, phase_kind=["steady", kind, "steady"])
    assert taken(rows) == [["no_reversal", "relational"]] * 2


def test_ramps_there_and_back_are_two_changes():
    rows = table(
        [0.5, -0.5, 0.5], [(1, 1), (-1, 1), (-1, -1)], phase_kind=["steady", "ramp", "ramp"]
    )
    assert taken(rows) == [["relational", "representational"]]


def test_a_network_that_never_learnt_is_flagged():
    rows = table([0.5, -0.5], [(1, 1), (-1, 1)], [(1, 1), (-1, 1)])
    rows.loc[rows["network"] == 1, "learnt"] = False
    found = changes.change_table(rows, ["feature"])
    assert list(found["pathway"]) == ["relational", "not_learnt"]
    assert list(found["by_signs"]) == ["relational"] * 2
    (papers,) = pathways.pathway_table(rows, ["feature"]).itertuples()
    (ours,) = pathways.change_pathway_table(found, ["feature"]).itertuples()
    assert (papers.n_relational, papers.n_not_learnt, ours.n_relational) == (2, 1, 1)
    assert papers.n_relational_learnt == 1


def test_a_new_feature_is_judged_on_its_own_pairs():
    ends = [(-1, -1), (1, 1), (1, 1)]
    rows = table([0.5, 0.5], *([(1, 1), end] for end in ends), phase_feature=["size", "color"])
    rows["delta_z_start"] = [np.nan, -1, np.nan, -1, np.nan, 1]
    assert taken(rows) == [["relational"], ["representational"], ["no_reversal"]]


def test_a_ramp_into_a_new_feature_and_a_trunk_that_ends_in_a_ramp():
    history, kinds = [(1, 1), (1, 1), (-1, 1)], ["steady", "ramp", "steady"]
    rows = table([0.5, -0.5, -0.5], history, phase_kind=kinds, phase_shared=[True, True, False])
    assert changes.since_branching(rows, ["feature"])["pathway"].item() == "relational"
    rows = rows.assign(phase_feature=["size", "color", "color"], delta_z_start=[np.nan, -1, np.nan])
    assert taken(rows) == [["no_reversal", "relational"]]
    assert changes.since_branching(rows, ["feature"])["pathway"].item() == "relational"


def test_conditions_are_compared_network_by_network():
    ends = {"a": [(-1, 1)] * 6 + [(1, -1), (1, 1)], "b": [(-1, 1)] + [(1, -1)] * 7}
    rows = pd.concat(
        table([0.5, -0.5], *([(1, 1), end] for end in own), phase_shared=[True, False]).assign(
            condition=name
        )
        for name, own in ends.items()
    ).reset_index(drop=True)
    rows.loc[(rows["condition"] == "b") & (rows["network"] == 0), "theta"] *= 2  # another trunk
    (row,) = pathways.condition_table(rows, Grid(["condition"], None, [])).itertuples()
    assert (row.n, row.n_left_out, row.n_unpaired) == (6, 2, 1)
    assert (row.n_only_condition, row.n_only_other) == (5, 0)
    assert (row.difference, row.p) == pytest.approx((5 / 6, 2 / 2**5))


def test_the_paired_interval_covers():
    rng, shares = np.random.default_rng(0), [0.4, 0.25, 0.05, 0.3]
    found = np.array([paired(*counts) for counts in rng.multinomial(40, shares, 1500)])
    assert ((found[:, 1] <= 0.2) & (found[:, 2] >= 0.2)).mean() == pytest.approx(0.95, abs=0.02)


def test_learning_time_is_the_first_moment_above_the_criterion():
    course = pd.DataFrame(
        {"phase": [1] * 4 + [2] * 4, "pairs_trained": [0, 2, 4, 6] * 2}
        | {"accuracy": [0.5, 0.8, 0.9, 0.7, 0.1, 0.2, 0.3, 0.8], "network": 0, "rule": 0.5}
    )
    assert networks.learning_times(course, [], 0.8)["pairs_to_criterion"].tolist() == [4, pd.NA]


def test_an_interval_stays_within_what_the_mean_can_be():
    times = pd.DataFrame({"phase": 1, "pairs": [2, 6]})
    assert mean_intervals(times, ["phase"], "pairs")["ci_low"].item() == pytest.approx(
        -21.4, abs=0.1
    )
    bounded = mean_intervals(times, ["phase"], "pairs", (0, 20))
    assert (bounded["ci_low"].item(), bounded["ci_high"].item()) == (0, 20)
