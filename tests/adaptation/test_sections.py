"""What the page says of made-up counts."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from relatum.adaptation.analysis import thresholds
from relatum.adaptation.analysis.settings import grid_of
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.sections import comparisons, learning, pathways
from relatum.adaptation.sections.results import Results
from relatum.core.tables import write_table
from relatum.stats.proportions import wilson

RULES = [0.1, 0.3, 0.5, 0.7, 0.9]


@pytest.fixture
def counted(tmp_path):
    def counted(share, networks=100, excluded=0, **keys):
        """`share` takes the table of cells."""
        experiment = Experiment(
            **{"schedule": ["alpha", "-alpha"], "grid": {"alpha": RULES}} | keys
        )
        cells = pd.DataFrame(experiment.points())
        k = (networks * share(cells)).round().astype(int)
        low, high = wilson(k, networks)
        cells = cells.assign(n_relational=k, n_representational=networks - k, n_excluded=excluded)
        cells = cells.assign(fraction_relational=k / networks, ci_low=low, ci_high=high)
        cells = cells.assign(n_diverged=0, n_not_learnt=0, n_no_reversal=0)
        for name, table in (
            thresholds.tables(cells, grid_of(experiment)) | {"pathways": cells}
        ).items():
            write_table(tmp_path / f"{name}.csv", table)
        return Results(tmp_path, experiment, ["pathways"])

    return counted


def falling(midpoints):
    return lambda cells: special.expit(14 * (midpoints(cells) - cells["alpha"]))


def test_one_curve_gives_one_number_with_its_direction(counted):
    results = counted(falling(lambda _: 0.4))
    finding, (fit,) = pathways.first_to_last(results).finding, results["thresholds"].itertuples()
    assert "their expectation below a threshold of α" in finding
    assert f"{fit.ml_threshold:.3f}, 95% CI [{fit.ml_ci_low:.3f}, {fit.ml_ci_high:.3f}]" in finding


def test_a_flat_curve_has_no_threshold_in_words(counted):
    results = counted(lambda _: pd.Series([0.52, 0.49, 0.51, 0.48, 0.49]))
    assert results["thresholds"]["ml_threshold"].notna().all()
    finding = pathways.first_to_last(results).finding
    assert "does not depend significantly on α" in finding and "lies at" not in finding


def test_a_threshold_off_the_grid_is_named_beside_no_difference(counted):
    grid = {"alpha": RULES, "rate_ratio": [1, 1.02, 16]}
    finding = comparisons.compared(
        counted(falling(lambda it: 0.4 / it["rate_ratio"]), grid=grid)
    ).finding
    assert "among 1, 1.02" in finding and "leaves out (rate ratio η = 16)" in finding


def test_holms_adjustment_spans_all_comparisons_of_a_name(counted):
    keys = {"features": ["size", "color"], "grid": {"alpha": RULES, "steps": [1, 2, 3]}}
    results = counted(falling(lambda it: 0.4 + 0.06 * (it["feature"] == "size")), **keys)
    rows = results["threshold_differences"].query("factor == 'feature'")
    np.testing.assert_allclose(rows["p_adjusted"], 3 * rows["p"])


@pytest.mark.parametrize(("cap", "reason"), [(200, "reached its cap"), (999, "gave up")])
def test_a_search_says_why_it_stopped_short(counted, cap, reason):
    search = {"precision": 0.01, "most_networks": cap}
    results = counted(falling(lambda _: 0.4), networks=4, excluded=36, search=search)
    assert [it for it in pathways.first_to_last(results).doubts if "search" in it and reason in it]


def test_each_condition_has_its_own_last_phase(tmp_path):
    experiment = Experiment(schedule=[0.5], conditions={"a": [-0.5], "b": [0, -0.5]})
    rows = {"condition": ["a", "b", "b"], "phase": [2, 2, 3], "relative": [0.3, 0.9, 0.1]}
    write_table(tmp_path / "layers.csv", pd.DataFrame(rows).assign(feature="size", layer="linear"))
    (answer,) = learning.inside(Results(tmp_path, experiment, [])).answer
    assert "30.0% of its norm (a)" in answer and "10.0% of its norm (b)" in answer
