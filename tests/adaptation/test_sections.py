"""What the page says of made-up counts."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from relatum.adaptation.analysis import thresholds
from relatum.adaptation.analysis.pathways import pathway_table
from relatum.adaptation.analysis.settings import grid_of
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.figures.inside import inside
from relatum.adaptation.sections import comparisons, learning, pathways
from relatum.adaptation.sections.results import Results
from relatum.core.tables import write_table
from relatum.report import page
from relatum.report.section import Question, Section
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
    assert "their expectation when the difference between the two pictures, α, was" in finding
    assert f"{fit.ml_threshold:.3f}, 95% CI [{fit.ml_ci_low:.3f}, {fit.ml_ci_high:.3f}]" in finding


def test_networks_that_did_not_learn_count_only_for_the_papers_method(tmp_path):
    """Those that learnt cross at 0.35, and half as many again change θ whatever the rule."""
    experiment = Experiment(schedule=["alpha", "-alpha"], grid={"alpha": RULES})
    k = (1000 * special.expit(14 * (0.35 - np.array(RULES)))).round().astype(int)
    rows = [
        {"feature": "size", "alpha": rule, "network": i, "phase": phase, "rule": sign * rule}
        | {"step": sign, "theta": sign if is_relational else 1, "learnt": i < 1000}
        | {"delta_z": 1 if is_relational else sign, "diverged": False}
        for rule, count in zip(RULES, k, strict=True)
        for i in range(1500)
        for is_relational in [i < count or i >= 1000]
        for phase, sign in ((1, 1), (2, -1))
    ]
    counts = pathway_table(pd.DataFrame(rows), ["feature", "alpha"])
    tables = thresholds.tables(counts, grid_of(experiment)) | {"pathways": counts}
    for name, table in tables.items():
        write_table(tmp_path / f"{name}.csv", table)
    (fit,) = tables["thresholds"].itertuples()
    assert (fit.ml_threshold, fit.ml_n, fit.n) == pytest.approx((0.35, 5000, 7500), abs=0.001)
    assert fit.threshold > 0.45
    question = pathways.first_to_last(Results(tmp_path, experiment, ["pathways"]))
    assert "was α = 0.350" in question.finding and question.notes[0].endswith("2,500.")


def test_number_is_fitted_at_the_whole_shapes_that_it_shows(counted):
    grid = {"alpha": np.linspace(0.1, 1, 18).tolist()}
    results = counted(
        lambda it: special.expit(14 * (0.35 - (8 * it["alpha"]).round() / 8)),
        networks=1000,
        features=["number"],
        grid=grid,
    )
    assert results["thresholds"]["ml_threshold"].item() == pytest.approx(0.35, abs=0.001)


def test_counts_that_fit_no_curve_give_the_reason_and_no_number(counted):
    question = pathways.first_to_last(counted(lambda _: pd.Series([0.95, 0.2, 0.9, 0.1, 0.3])))
    assert "No threshold was found" in question.finding
    assert "the counts reject every curve" in question.sentences[0]


def test_the_papers_main_result_leads_wherever_the_config_lists_it():
    def entry(name, **traits):
        section = Section(name, questions=[Question("", [], finding="Found.")], **traits)
        return page.Entry(name, name, None, section, {})

    own, side = entry("own"), entry("side", of_the_paper=True)
    main = entry("main", of_the_paper=True, is_main=True)
    assert page._leads([[own], [own, side, main], [side]]) == [main, side]


def test_a_flat_curve_has_no_threshold_in_words(counted):
    results = counted(lambda _: pd.Series([0.52, 0.49, 0.51, 0.48, 0.49]))
    assert results["thresholds"]["ml_threshold"].notna().all()
    finding = pathways.first_to_last(results).finding
    assert "does not depend significantly on α" in finding and "threshold" not in finding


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


def test_a_change_over_two_phases_counts_both_in_the_figure_and_in_the_sentence(tmp_path):
    experiment = Experiment(schedule=[0.5, 0, -0.5], keep_weights=True)
    rows = pd.DataFrame({"feature": "size", "network": 0, "phase": [1, 2, 3]})
    tables = {
        "networks": rows.assign(rule=[0.5, 0, -0.5], theta=0.2),
        "changes": rows[2:].assign(from_phase=1, pathway="relational"),
        "representation": rows.assign(phase_feature="size", value=1.0, z=0.1),
        "layers": rows.assign(layer="linear", relative=[0.9, 0.175, 0.183]),
    }
    figure, table = inside(tables, experiment)
    write_table(tmp_path / "figures/inside.csv", table)
    (sentence,) = learning.inside(Results(tmp_path, experiment, [])).sentences
    assert figure.axes[2].lines[0].get_xdata() == pytest.approx([35.8]) and "by 35.8%" in sentence
