"""Trial lists, stimuli, recovery and power. Everyone here is simulated."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from relatum.alignment.estimation.fitting import fit
from relatum.alignment.experiment import monsters
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.experiment.materials import colour_table, write_materials
from relatum.alignment.models.model import Model
from relatum.alignment.simulation.people import experiment, recovery_cohort
from relatum.alignment.simulation.power import power_table
from relatum.alignment.simulation.recovery import recovery_tables
from support import dataset

DESIGN = dataset()["design"]


@given(st.integers(2, 30), st.integers(1, 4), st.integers(0, 1000))
def test_lists_are_counterbalanced_and_each_round_shows_every_item(items, blocks, seed):
    design = dataset(design={"items": items, "blocks": blocks})["design"]
    lists = [trial_list(design, seed, number) for number in range(8)]
    cells = Counter((each.alignment, each.rotation, *each.new_houses[0]) for each in lists)
    assert len(cells) == 8
    for each in lists:
        assert len(np.unique(each.houses, axis=0)) == items
        assert (np.sort(each.items.reshape(3 * blocks, items)) == np.arange(items)).all()
        assert sorted(each.homes) == list(range(items))
        assert (each.homes == np.arange(items)).all() == (each.alignment == "aligned")


def test_the_written_lists_are_the_simulators_and_name_real_images(tmp_path):
    write_materials(tmp_path, DESIGN, 0, 2)
    written = pd.read_csv(tmp_path / "trial_lists/list_00002.csv")
    simulated = pd.DataFrame(trial_list(DESIGN, 0, 1).columns())
    assert written[simulated.columns].astype(str).equals(simulated.astype(str))
    assert all((tmp_path / name).is_file() for name in [*written["image"], *written["map"]])


def test_colours_are_evenly_spaced_inside_srgb():
    assert colour_table()["delta_e"][1:].tolist() == pytest.approx([12.3] * 5, abs=0.05)
    colours = np.array([monsters.body_colour(share) for share in np.linspace(0, 1, 50)])
    assert 0 <= colours.min() < colours.max() <= 1


def test_the_rotated_map_turns_45_degrees_clockwise():
    corners = np.array([[1.0, 1], [6, 6]])
    x, y = monsters.on_screen(corners, corners, "rotated")[1]
    assert (x > 0, y) == (True, 0)


def test_with_no_true_effect_power_is_the_level():
    """The memory model knows nothing of alignment, and guesses on the new monster."""
    size, count = 16, 400
    runs = [("memory", experiment(Model("memory"), DESIGN, {}, 0, i, size)) for i in range(count)]
    hits = power_table(runs, [size], 0.05).set_index("test")["significant"]
    exact_level = 2 * stats.binom.cdf(1, 8, 0.5)  # with 8 people, χ² rejects at 0, 1, 7 or 8
    levels = dict.fromkeys(hits.index, 0.05) | {"generalisation_aligned": exact_level}
    for test, level in levels.items():
        assert stats.binomtest(hits[test], count, level).pvalue > 0.001


def test_with_a_true_effect_power_grows_with_the_sample():
    ranges = dataset()["power"]["parameters"]["regression"]
    runs = [("it", experiment(Model("regression"), DESIGN, ranges, 0, i, 64)) for i in range(15)]
    small, large = power_table(runs, [8, 64], 0.05).query("test == 'alignment_distance_error'")[
        "power"
    ]
    assert small < large
    assert large > 0.8


def test_recovery_tells_learning_from_guessing():
    template, models = [trial_list(DESIGN, 0, 0).person("")], [Model("random"), Model("memory")]
    ranges = {"random": {}, "memory": {"rate": (0.5, 0.5), "alpha": (0.5, 1)}}
    records = [
        fit(model, person, 0, 25, 0)
        for source in models
        for person in recovery_cohort(source, template, 12, ranges[source.name], 0)
        for model in models
    ]
    tables = recovery_tables(records)
    confusion = tables["confusion"].set_index(["generator", "model"])
    np.testing.assert_allclose(confusion.groupby("generator")["share"].sum(), 1)
    np.testing.assert_allclose(confusion.groupby("model")["inverse"].sum(), 1)
    found = dict(tables["verdicts"][["subject", "verdict"]].to_numpy())
    assert found["memory"] == found["random"] == found["memory, alpha"] == "recovers"
    assert found["memory, rate"] == "cannot be judged"
