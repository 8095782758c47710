import pandas as pd

from relatum.core.tables import read_table, write_table
from relatum.data.info import DatasetInfo
from relatum.modelling.estimation.fit_table import predictions
from relatum.modelling.figures import predictive_checks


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
