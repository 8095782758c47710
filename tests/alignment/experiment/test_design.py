"""Trial lists and stimuli."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.alignment.config import Design
from relatum.alignment.experiment import monsters
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.experiment.materials import colour_table, write_materials

DESIGN = Design().resolved()


@given(st.integers(2, 30), st.integers(1, 4), st.integers(0, 1000))
def test_lists_are_counterbalanced_and_each_round_shows_every_item(items, blocks, seed):
    design = Design(items=items, blocks=blocks).resolved()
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
