"""Each verdict, from the claims that ship."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import special

from relatum.adaptation.config import Experiment
from relatum.core.tables import write_table
from relatum.report.scorecard import scorecard
from support import COHORT, ROOT, outside

CLAIMS = yaml.safe_load((ROOT / "workflow/report/claims.yaml").read_text())


def verdicts(folder, threshold, networks, **settings):
    """Of a made-up reversal experiment whose counts follow a logistic curve."""
    rules = np.linspace(0.1, 1, 18).round(3).tolist()
    rows = []
    for rule in rules:
        for network in range(networks):
            sign = -1 if (network + 0.5) / networks < special.expit(14 * (threshold - rule)) else 1
            rows += [(rule, network, 1, 0.22, 0.22), (rule, network, 2, 0.22 * sign, -0.22 * sign)]
    table = pd.DataFrame(rows, columns=["alpha", "network", "phase", "theta", "delta_z"])
    table = table.assign(feature="size", accuracy=1.0, diverged=False)
    write_table(folder / "adaptation/it/networks.csv", table)
    entry = Experiment(schedule=["alpha", "-alpha"], grid={"alpha": rules}, **settings)
    found = scorecard(folder, {"adaptation": {"it": entry.model_dump(by_alias=True)}}, CLAIMS)
    return found.set_index("id")["verdict"]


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
    assert set(verdicts(tmp_path, 0.45, 20, **setting)) == {"too few runs to tell"}


def test_the_expectation_is_judged_at_the_rule_of_its_figure(tmp_path):
    table = pd.DataFrame(
        {"alpha": [0.1, 0.5] * 6, "theta": [0.05, -0.22] * 6, "network": range(12)}
    )
    table = table.assign(feature="size", phase=1, delta_z=0.2, accuracy=1.0, diverged=False)
    write_table(tmp_path / "adaptation/it/networks.csv", table)
    entry = Experiment(schedule=["alpha"], grid={"alpha": [0.1, 0.5]}).model_dump(by_alias=True)
    found = scorecard(tmp_path, {"adaptation": {"it": entry}}, CLAIMS).set_index("id")
    assert found.loc["fixed_points", ["value", "n"]].tolist() == pytest.approx([0.22, 6])


def judged(project, **source):
    project.configure(alignment={"datasets": {"it": source}}).run("results/replication.csv")
    return project.table("replication.csv").set_index("id")["verdict"]


def test_the_published_fits_replicate_selection_and_leave_behaviour_open(project):
    found = judged(project, fits=str(outside("published/aho_fits.csv")))
    selection = found.index.str.startswith("aligner")
    assert found[selection].tolist() == ["replicates"] * 3
    assert set(found[~selection]) == {"needs the real data"}


def test_behaviour_is_judged_only_for_real_people(project):
    """The test data stand in for a replication here, until they are labelled as what they are."""
    source = {"trials": str(COHORT / "trials.csv"), "models": [], "replication": True}
    assert judged(project, **source)["entropy_accuracy"] == "replicates"
    assert set(judged(project, **source, simulated=True)) == {"needs the real data"}
