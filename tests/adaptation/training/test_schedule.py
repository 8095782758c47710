"""Whole schedules, on both engines."""

import numpy as np
import pytest
import torch

from relatum.adaptation.cell import Cell, Phase, Training, Variation
from relatum.adaptation.encoders.compiled_engine import CompiledEngine
from relatum.adaptation.encoders.network import initial_weights
from relatum.adaptation.encoders.torch_engine import TorchEngine
from relatum.adaptation.stimuli.images import render
from relatum.adaptation.stimuli.pairs import draw_pairs
from relatum.adaptation.stimuli.table import stimulus_table
from relatum.adaptation.training import train
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.schedule import Trainer

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


def train_shard(cell, stimuli, *engine):
    return train.train_shard(Apparatus(cell, *engine), stimuli).records


def test_a_batch_lets_each_network_stop_at_its_own_criterion():
    """In the first phase one stops after a pair, one before any, and one never."""
    phases, training = (Phase(0.8, 2), Phase(-0.8, 1)), Training(steps=1, batch_size=1)
    cell = Cell(1, "color", phases, training, 1, course=True, stop_at_accuracy=0.8)
    starts = [initial_weights(np.random.default_rng(n)) for n in range(3)]

    def records(kind, group):
        engine = kind([starts[n] for n in group], cell.training)
        trainer = Trainer(Apparatus(cell), engine, list(group), stimulus_table(cell, group))
        return [record for phase in range(2) for record in trainer.run(phase)]

    together = sorted(records(TorchEngine, range(3)), key=lambda record: record.network)
    alone = [record for n in range(3) for record in records(CompiledEngine, [n])]
    stops = {each.network: each.pairs_trained for each in alone if each.phase == 1}
    assert stops == {0: 1, 1: 0, 2: 2}
    for found, expected in zip(together, alone, strict=True):
        assert vars(found) == pytest.approx(vars(expected), abs=1e-4)


@pytest.mark.parametrize("device", DEVICES)
def test_a_short_schedule_is_the_same_on_both_engines(device):
    phases = (Phase(0.5, 3), Phase(-0.5, 2, Variation(feature="color", learning_rate=0.01)))
    cell = Cell(0, "size", phases, Training(steps=2, input_gain=1.5), test_pairs=2)
    stimuli = stimulus_table(cell, range(2))
    plain = train_shard(cell, stimuli, "torch", device)
    for found, expected in zip(train_shard(cell, stimuli), plain, strict=True):
        assert vars(found) == pytest.approx(vars(expected), abs=1e-4)


@pytest.mark.kernels
def test_a_diverged_network_is_a_result():
    cell = Cell(0, "size", (Phase(1, 4), Phase(-1, 4)), Training(learning_rate=50), test_pairs=2)
    records = train_shard(cell, stimulus_table(cell, range(2)))
    assert [np.isnan(record.theta) for record in records] == [True] * 4


@pytest.mark.kernels
def test_gain_is_a_brighter_image():
    rng = np.random.default_rng(0)
    start, images = initial_weights(rng), render(draw_pairs("size", 0.5, 2, rng))
    with_gain, plain = (CompiledEngine([start], Training(input_gain=gain)) for gain in (3, 1))
    brighter = plain.delta_z(plain.prepare([images._replace(greys=3 * images.greys)]))
    assert np.array_equal(with_gain.delta_z(with_gain.prepare([images])), brighter)
    assert not np.allclose(plain.delta_z(plain.prepare([images])), brighter)


@pytest.mark.kernels
def test_a_rate_holds_for_its_phase_alone():
    phases = (Phase(0.8, 2), Phase(-0.8, 2, Variation(rate_ratio=0.0)), Phase(-0.8, 2))
    cell = Cell(0, "size", phases, Training(steps=3), test_pairs=2)
    first, still, last = train_shard(cell, stimulus_table(cell, [0]))
    assert first.delta_z == still.delta_z != last.delta_z
    assert first.theta != still.theta
