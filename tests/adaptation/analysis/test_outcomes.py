import numpy as np
import pandas as pd

from relatum.adaptation.analysis import outcomes


def test_pathways_compare_the_first_phase_with_the_last():
    ends = [(-1, 1), (1, -1), (1, -1), (-1, -1), (1, 1), (np.nan, np.nan)]
    rows = [
        (network, phase, *state)
        for network, end in enumerate(ends)
        for phase, state in enumerate([(1, 1), (-1, -1), end], 1)
    ]
    networks = pd.DataFrame(rows, columns=["network", "phase", "theta", "delta_z"])
    networks = networks.assign(feature="size", diverged=networks["theta"].isna())
    (row,) = outcomes.pathway_table(networks, ["feature"]).itertuples()
    assert (row.n_relational, row.n_representational) == (1, 2)
    assert (row.n_excluded, row.n_diverged, row.fraction_relational) == (3, 1, 1 / 3)


def test_learning_time_is_the_first_moment_above_the_criterion():
    course = pd.DataFrame(
        {"phase": [1] * 4 + [2] * 4, "pairs_trained": [0, 2, 4, 6] * 2}
        | {"accuracy": [0.5, 0.8, 0.9, 0.7, 0.1, 0.2, 0.3, 0.8], "network": 0, "rule": 0.5}
    )
    assert outcomes.learning_times(course, [], 0.8)["pairs_to_criterion"].tolist() == [4, pd.NA]
