import numpy as np
import pandas as pd
import pytest

from relatum.behaviour.curves import curves
from relatum.behaviour.figures import cell_means
from relatum.core.tables import read_table, write_table
from relatum.data.info import DatasetInfo
from relatum.modelling.estimation.fit_table import predictions
from relatum.modelling.figures import predictive_checks
from relatum.modelling.selection.figures import best_models
from relatum.report.layout import drawn_as


def test_the_data_are_drawn_alone_if_every_fit_failed(tmp_path):
    write_table(tmp_path / "predictions.csv", predictions([], 1))
    scores = {"participant": "a", "block": [1, 2, 3], "accuracy": [0.3, 0.6, 1]}
    tables = {
        "scores": pd.DataFrame(scores).assign(in_means=[True, True, False]),
        "participants": pd.DataFrame({"participant": ["a"], "status": "kept"}),
        "predictions": read_table(tmp_path / "predictions.csv"),
    }
    _, table = predictive_checks(tables, DatasetInfo([], [], None, False, [], has_positions=False))
    assert table[["model", "mean"]].to_numpy().tolist() == [["(data)", 0.3], ["(data)", 0.6]]


def test_predictive_checks_when_everyone_is_excluded(analysed, plain):
    found = analysed(plain, exclusions={"accuracy_below": 1})
    predictions = found["scores"][["participant", "block", "accuracy"]].assign(model="random")
    tables = {name: found[name] for name in ("participants", "scores")}
    figure, table = predictive_checks(tables | {"predictions": predictions}, found.about)
    assert table.empty
    assert figure.axes[0].texts[0].get_text() == "Nothing to compare"


@pytest.mark.parametrize("draw", [curves, cell_means])
def test_the_summarys_panel_has_every_group(analysed, plain, draw):
    plain["half"], plain["step"] = (plain["trial"] - 1) % 8 // 4, (plain["trial"] - 1) % 2
    found = analysed(plain, between=["group"], within=["half"], curves=["step"])
    with drawn_as("first panel"):
        figure, table = draw(found, found.about)
    lines = [it for it in figure.axes[0].lines if it.get_marker() != "None"]
    assert len({it.get_color() for it in lines}) == plain["group"].nunique() > 1
    drawn = np.concatenate([it.get_ydata() for it in lines])
    assert sorted(drawn) == sorted(table.query("measure == 'accuracy'")["mean"])


@pytest.mark.parametrize(("gain", "panels"), [(np.nan, 1), (3.0, 2)])
def test_the_gain_over_guessing_has_a_panel_only_if_it_is_known(gain, panels):
    row = {"condition": "all", "model": "delta", "wins": 2, "model_set": "all", "criterion": "aic"}
    tables = {"selection": pd.DataFrame([row]), "best_models": pd.DataFrame([row] * 2)}
    tables["best_models"]["aic_gain"] = gain
    assert len(best_models(tables, DatasetInfo([], [], None, False, []))[0].axes) == panels
