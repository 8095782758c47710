"""Each claim of study 1, on a made-up run like the paper's and on one unlike it."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import special

from relatum.adaptation.analysis.pathways import pathway_table
from relatum.adaptation.claims import CLAIMS
from relatum.adaptation.claims import judge as judge_reported
from relatum.adaptation.config import Adaptation, Reported
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.measures import Measures
from relatum.core.tables import write_table
from relatum.stats.logistic import fit_threshold

RULES = np.linspace(0.1, 1, 19).round(2).tolist()
FEATURES = ["size", "color", "number"]

# What each run is made to show. No two features agree, so a claim that reads another's fails.
LIKE = {
    **{"threshold_size": 0.34, "threshold_color": 0.355, "threshold_number": 0.325},
    **{"small_reversals": 0.93, "large_reversals": 0.995, "two_pathways": 0},
    **{"first_learning": 0.99, "fast_learning": 0.96, "fixed_points": 0.22},
    **{"reversal_is_slower": 50, "small_reversal_is_slower": 60, "two_rules": 0.345},
    **{"intermediate_step": 0.6, "simplified_boundary": 0.95},
}
UNLIKE = {
    **{"threshold_size": 0.45, "threshold_color": 0.5, "threshold_number": 0.55},
    **{"small_reversals": 0.02, "large_reversals": 0.025, "two_pathways": 0.2},
    **{"first_learning": 0.7, "fast_learning": 0.6, "fixed_points": 0.4},
    **{"reversal_is_slower": -10, "small_reversal_is_slower": -12, "two_rules": 0.5},
    **{"intermediate_step": -0.4, "simplified_boundary": 0.6},
}


def judge(folder, study):
    return judge_reported(folder, Reported(study, {}, {}))


def ends(cells, truth, networks=100, phases=2):
    """`cells` are labels, each with the share of its classified networks that are relational."""
    excluded = round(networks * truth["two_pathways"] / (1 - truth["two_pathways"]))
    theta, accuracy, rows = truth["fixed_points"], truth["first_learning"], []
    for (labels, share), network in product(cells, range(networks + excluded)):
        sign = -1 if (network + 0.5) / networks < share else 1
        last = (sign, -sign) if network < networks else (1, 1)
        for phase, signs in enumerate([(1, 1)] * (phases - 1) + [last], 1):
            state = {"theta": theta * signs[0], "delta_z": theta * signs[1]}
            rows.append({"feature": "size", **labels, "network": network, "phase": phase, **state})
    table = pd.DataFrame(rows)
    return table.assign(accuracy=np.where(table["phase"] == 1, accuracy, 0.5), diverged=False)


def write_ends(folder, table):
    """With the counts that the workflow makes of them."""
    cell = list(table.columns[: table.columns.get_loc("network")])
    step = np.where(table["phase"] == table["phase"].max(), -1, 1)
    whole = table.assign(step=step, rule=step, learnt=True)
    write_table(folder / "networks.csv", table)
    write_table(folder / "pathways.csv", pathway_table(whole, cell))


def write_reversals(folder, truth, slope):
    cells = [
        ({"feature": it, "alpha": rule}, special.expit(slope * (truth[f"threshold_{it}"] - rule)))
        for it, rule in product(FEATURES, RULES)
    ]
    networks = ends(cells, truth)
    write_ends(folder, networks)
    early = networks.query("phase == 1").assign(pairs_trained=40, accuracy=truth["fast_learning"])
    write_table(
        folder / "course.csv", pd.concat([early.assign(pairs_trained=0, accuracy=0), early])
    )
    smaller = np.sign(0.5 - networks["alpha"]) * truth["small_reversal_is_slower"] / 2
    needed = 30 + (networks["phase"] == 2) * (truth["reversal_is_slower"] + smaller)
    write_table(folder / "learning_times.csv", networks.assign(pairs_to_criterion=needed))
    grid = {"alpha": RULES}
    return Experiment(features=FEATURES, schedule=["alpha", "-alpha"], grid=grid, course=True)


def write_two_rules(folder, truth):
    grid = {"a": [0.1, 0.3, 0.5, 0.9], "b": [0.15, 0.4, 0.8]}
    cells = [
        ({"a": a, "b": b}, special.expit(14 * (truth["two_rules"] - np.sqrt(a * b))))
        for a, b in product(*grid.values())
    ]
    write_ends(folder, ends(cells, truth))
    return Experiment(schedule=["a", "-b"], grid=grid)


def write_intermediate(folder, truth):
    half = truth["intermediate_step"] / 2
    cells = [({"beta": 0.2}, 0.5 + half), ({"beta": 0.4}, 0), ({"beta": -0.8}, 0.5 - half)]
    write_ends(folder, ends(cells, truth, phases=3))
    return Experiment(schedule=[0.3, "beta", -0.3], grid={"beta": [0.2, 0.4, -0.8]})


def judged(folder, simplified_model=None, **experiments):
    study = Adaptation(experiments=experiments, simplified_model=simplified_model)
    return {row.id: row for row in judge(folder, study)}


def made_up(folder, truth, slope):
    agrees = np.arange(100) < 100 * truth["simplified_boundary"]
    diagram = {"pathway": "relational", "predicted": np.where(agrees, "relational", "neither")}
    write_table(folder / "simplified_model/phase_diagram.csv", pd.DataFrame(diagram))
    return judged(
        folder,
        simplified_model={},
        reversal=write_reversals(folder / "reversal", truth, slope),
        two=write_two_rules(folder / "two", truth),
        three=write_intermediate(folder / "three", truth),
    )


@pytest.fixture(scope="module")
def like(tmp_path_factory):
    return made_up(tmp_path_factory.mktemp("like"), LIKE, slope=14)


@pytest.fixture(scope="module")
def unlike(tmp_path_factory):
    return made_up(tmp_path_factory.mktemp("unlike"), UNLIKE, slope=-14)


@pytest.mark.parametrize("name", [claim.id for claim in CLAIMS])
def test_a_claim_replicates_and_differs(like, unlike, name):
    """Counts are whole, which moves a share by up to half of 1 in 100."""
    assert (like[name].verdict, unlike[name].verdict) == ("replicates", "differs")
    found = like[name].value, unlike[name].value
    assert found == pytest.approx((LIKE[name], UNLIKE[name]), abs=0.006)


def verdicts(folder, threshold, networks, **settings):
    """Of a reversal experiment whose counts follow a logistic curve."""
    rules = np.linspace(0.1, 1, 18).round(3).tolist()
    cells = [({"alpha": rule}, special.expit(14 * (threshold - rule))) for rule in rules]
    write_ends(folder / "it", ends(cells, LIKE, networks))
    entry = Experiment(schedule=["alpha", "-alpha"], grid={"alpha": rules}, **settings)
    return {name: row.verdict for name, row in judged(folder, it=entry).items()}


@pytest.mark.parametrize(
    ("threshold", "networks", "verdict"),
    [(0.34, 100, "replicates"), (0.45, 100, "differs"), (0.34, 2, "too few runs to tell")],
)
def test_a_threshold(tmp_path, threshold, networks, verdict):
    assert verdicts(tmp_path, threshold, networks)["threshold_size"] == verdict


def test_a_result_on_the_wrong_side_differs(tmp_path):
    assert verdicts(tmp_path, 0, 50)["small_reversals"] == "differs"


@pytest.mark.parametrize("setting", [{"rate_ratio": 2}, {"pairs": 80}, {"lambda": 1}])
def test_other_settings_are_not_judged(tmp_path, setting):
    assert set(verdicts(tmp_path, 0.45, 20, **setting).values()) == {"not run"}


def test_the_expectation_is_judged_at_the_rule_of_its_figure(tmp_path):
    table = pd.DataFrame(
        {"alpha": [0.1, 0.5] * 6, "theta": [0.05, -0.22] * 6, "network": range(12)}
    )
    table = table.assign(feature="size", phase=1, delta_z=0.2, accuracy=1.0, diverged=False)
    write_ends(
        tmp_path / "it",
        table[
            ["feature", "alpha", "network", *table.columns.drop(["feature", "alpha", "network"])]
        ],
    )
    entry = Experiment(schedule=["alpha"], grid={"alpha": [0.1, 0.5]})
    found = judged(tmp_path, it=entry)["fixed_points"]
    assert (found.value, found.n) == pytest.approx((0.22, 6))


def test_the_threshold_is_that_of_the_largest_experiment_alone(tmp_path):
    experiments = {}
    for name, midpoint, networks in (("large", 0.3, 20), ("small", 0.6, 5)):
        rules = [round(each + networks / 1000, 3) for each in RULES[:-1]]
        cells = [({"alpha": rule}, special.expit(14 * (midpoint - rule))) for rule in rules]
        write_ends(tmp_path / name, ends(cells, LIKE, networks))
        experiments[name] = Experiment(schedule=["alpha", "-alpha"], grid={"alpha": rules})
    counts = pd.read_csv(tmp_path / "large/pathways.csv")
    fit = fit_threshold(counts["alpha"], counts["n_relational"], np.full(len(counts), 20))
    found = judged(tmp_path, **experiments)["threshold_size"]
    assert (found.value, found.ci_low, found.n) == (fit.ml_threshold, fit.ml_ci_low, 360)
    assert f"{fit.threshold:.3f}" in found.note


@pytest.mark.parametrize(("feature", "share"), [("size", 0.9), ("color", 0.3)])
def test_a_measure_is_of_one_feature(tmp_path, feature, share):
    cells = [({"feature": "size", "alpha": 0.2}, 0.9), ({"feature": "color", "alpha": 0.2}, 0.3)]
    write_ends(tmp_path / "it", ends(cells, LIKE))
    entry = Experiment(features=FEATURES[:2], schedule=["alpha", "-alpha"], grid={"alpha": [0.2]})
    measures = Measures(tmp_path, Adaptation(experiments={"it": entry}), feature)
    assert measures.fraction_relational(0, 1).value == pytest.approx(share)
    assert measures.accuracy_after_learning().n == 100
