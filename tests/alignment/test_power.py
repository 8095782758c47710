"""Power, where the true effect is known."""

import pandas as pd
import pytest
from scipy import stats

from relatum.alignment.config import Design
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.simulated_tables import p_values
from relatum.alignment.simulation import experiment
from relatum.modelling.simulation.power import power_table, power_verdicts

DESIGN = Design().resolved()


def test_with_no_true_effect_power_is_the_level(built_in):
    """The memory model knows nothing of alignment, and guesses on the new monster."""
    size, count, model = 16, 400, built_in("memory")
    runs = [("memory", experiment(model, DESIGN, {}, 0, i, size)) for i in range(count)]
    hits = power_table(runs, p_values, [size], 0.05).set_index("test")["significant"]
    exact_level = 2 * 0.5**8  # with 8 people, the exact test rejects only at 0 or 8
    levels = dict.fromkeys(hits.index, 0.05) | {"generalisation_aligned": exact_level}
    for test, level in levels.items():
        assert stats.binomtest(hits[test], count, level).pvalue > 0.001


def test_with_a_true_effect_power_grows_with_the_sample(built_in):
    model, ranges = built_in("regression"), WITH_NETWORKS["regression"].typical
    runs = [("it", experiment(model, DESIGN, ranges, 0, i, 64)) for i in range(15)]
    small, large = power_table(runs, p_values, [8, 64], 0.05).query(
        "test == 'alignment_distance_error'"
    )["power"]
    assert small < large
    assert large > 0.8


@pytest.mark.parametrize(
    ("ends", "verdict"),
    [
        ((0.81, 0.9), "16 participants are enough, and fewer were not tried"),
        ((0.7, 0.79), "16 participants are too few"),
        ((0.75, 0.95), "there are too few replicates to judge 16 participants"),
    ],
)
def test_a_verdict_goes_by_the_interval(ends, verdict):
    row = {"model": "m", "test": "t", "sample_size": 16, "power": sum(ends) / 2, "replicates": 9}
    table = pd.DataFrame([row | {"ci_low": ends[0], "ci_high": ends[1]}])
    assert power_verdicts(table)["verdict"].item() == verdict
