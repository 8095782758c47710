import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.adaptation.cell import Cell, Phase
from relatum.adaptation.stimuli.images import CENTRES, render
from relatum.adaptation.stimuli.pairs import RANGES, SHAPES, draw_pairs, realised_step
from relatum.adaptation.stimuli.table import stimulus_table


@given(st.sampled_from(list(RANGES)), st.floats(-1, 1), st.integers(0, 2**32))
def test_only_the_predictive_feature_changes_and_all_stay_in_range(feature, rule, seed):
    pairs = draw_pairs(feature, rule, 50, np.random.default_rng(seed))
    for name, (low, high) in RANGES.items():
        values = pairs[name].astype(float)
        step = rule * (high - low) if name == feature else 0
        expected = round(step) if name == "number" else step
        np.testing.assert_allclose(values[:, 1] - values[:, 0], expected, atol=1e-4)
        assert low - 1e-5 <= values.min() <= values.max() <= high + 1e-5
    assert (np.sort(pairs["arrangement"]) == np.arange(9)).all()


def test_the_step_of_number_is_whole():
    assert [realised_step("number", rule) for rule in (0.05, 0.1, 0.5, -1)] == [0, 1, 4, -8]


def one_shape(shape, size):
    pair = draw_pairs("color", 0.5, 1, np.random.default_rng(0))
    pair["shape"], pair["size"], pair["number"] = SHAPES.index(shape), size, 1
    pair["arrangement"] = [4, 0, 1, 2, 3, 5, 6, 7, 8]
    return render(pair).masks[0, 0]


@pytest.mark.parametrize(
    ("shape", "area"),  # inside the unit circle
    [
        ("disc", math.pi),
        ("square", 2),
        ("triangle", 3 * math.sqrt(3) / 4),
        ("pentagon", 2.5 * math.sin(2 * math.pi / 5)),
        ("star", 5 * 0.4 * math.sin(math.pi / 5)),
    ],
)
def test_shapes_have_their_closed_form_areas(shape, area):
    sizes = np.linspace(55, 67, 25)  # a mean over sizes smooths out the pixel grid
    found = [one_shape(shape, size).sum() / (size / 2) ** 2 for size in sizes]
    assert np.mean(found) == pytest.approx(area, rel=0.01)


@pytest.mark.parametrize("shape", ["triangle", "pentagon", "star"])
def test_a_vertex_points_along_increasing_row(shape):
    column = one_shape(shape, 61)[:, CENTRES[1]]
    assert column[CENTRES[1] + 30]
    assert not column[CENTRES[1] - 30]


def test_a_networks_pairs_do_not_depend_on_its_shard():
    cell = Cell(0, "size", (Phase(0.5, 4), Phase(-0.5, 4)))
    many, one = stimulus_table(cell, range(5)), stimulus_table(cell, range(3, 4))
    assert (many[many["network"] == 3] == one).all()
    assert (many["pair"][many["network"] == 2] != one["pair"]).all()
