"""Power, where the true effect is known."""

from scipy import stats

from relatum.alignment.config import Design
from relatum.alignment.models.registry import BUILT_IN
from relatum.alignment.simulation.people import experiment
from relatum.alignment.simulation.power import power_table

DESIGN = Design().resolved()


def test_with_no_true_effect_power_is_the_level(built_in):
    """The memory model knows nothing of alignment, and guesses on the new monster."""
    size, count, model = 16, 400, built_in("memory")
    runs = [("memory", experiment(model, DESIGN, {}, 0, i, size)) for i in range(count)]
    hits = power_table(runs, [size], 0.05).set_index("test")["significant"]
    exact_level = 2 * stats.binom.cdf(1, 8, 0.5)  # with 8 people, χ² rejects at 0, 1, 7 or 8
    levels = dict.fromkeys(hits.index, 0.05) | {"generalisation_aligned": exact_level}
    for test, level in levels.items():
        assert stats.binomtest(hits[test], count, level).pvalue > 0.001


def test_with_a_true_effect_power_grows_with_the_sample(built_in):
    model, ranges = built_in("regression"), BUILT_IN["regression"].typical
    runs = [("it", experiment(model, DESIGN, ranges, 0, i, 64)) for i in range(15)]
    small, large = power_table(runs, [8, 64], 0.05).query("test == 'alignment_distance_error'")[
        "power"
    ]
    assert small < large
    assert large > 0.8
