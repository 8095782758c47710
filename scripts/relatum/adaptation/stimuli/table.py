"""Every pair that a cell's networks will see, as a table."""

from collections.abc import Iterable

import numpy as np

from relatum.adaptation import shared
from relatum.adaptation.cell import Cell, Phase, ShardSettings
from relatum.adaptation.stimuli.folder import Folder
from relatum.adaptation.stimuli.function import Function
from relatum.adaptation.stimuli.pairs import Rules
from relatum.adaptation.stimuli.shapes import ShapePool, Shapes, pool_levels
from relatum.adaptation.stimuli.source import PROBE, TEST, TRAIN, Source
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.core.stored import atomic


def source_of(cell: Cell) -> Source:
    """The source of a cell's stimuli."""
    stimuli = cell.stimuli
    if stimuli is None:
        return Shapes()
    if stimuli.own:
        return Function(stimuli.own)
    if stimuli.kind == "pool":
        return ShapePool(cell.seed, stimuli.count, stimuli.levels)
    return Folder(
        lambda feature: np.load(shared.values_file(stimuli, feature)),
        lambda: np.load(shared.pixels_file(stimuli), mmap_mode="r"),
        stimuli.tolerance,
    )


def pool_size(cell: Cell, feature: str) -> int:
    """The number of images in a cell's pool or folder."""
    assert cell.stimuli
    levels = pool_levels(feature, cell.stimuli.levels) if cell.stimuli.kind == "pool" else 1
    return cell.stimuli.count * levels


def training_rules(phase: Phase, rng: np.random.Generator) -> Rules:
    """The rule of each training pair. A swapped pair is drawn under the opposite rule."""
    rules: Rules = phase.rule
    count, own = phase.pairs, phase.variation
    if own.start is not None:
        rules = np.linspace(own.start, phase.rule, count + 1)[1:]
    elif own.shares:
        rules = rng.choice(own.rules, count, p=own.shares)
    elif own.rules:
        rules = np.take(own.rules, np.arange(count) // own.every, mode="wrap")
    if own.noise:
        rules = np.clip(rules + own.noise * rng.standard_normal(count), -1, 1)
    if own.swap:
        rules = np.where(rng.random(count) < own.swap, -1, 1) * rules
    return rules


def pairs_of(cell: Cell, network: int, phase: int, use: int, source: Source) -> np.ndarray:
    """One network's training, test or probe pairs in one phase."""
    place = (*cell.identity(network), phase, use)
    rule: Rules = cell.phases[phase].rule
    if use == TRAIN:
        rule = training_rules(cell.phases[phase], stream(cell.seed, "rules", *place))
    count = cell.phases[phase].pairs if use == TRAIN else cell.test_pairs
    rng = stream(cell.seed, "stimuli", *place)
    rows = source.draw(cell.feature_in(phase), rule, count, use, rng)
    rows["network"], rows["phase"], rows["use"], rows["rule"] = network, phase, use, rule
    return rows


def stimulus_table(cell: Cell, networks: Iterable[int], source: Source | None = None) -> np.ndarray:
    """All the pairs of these networks."""
    source = source or source_of(cell)
    sets = [(phase, use) for phase in range(len(cell.phases)) for use in (TRAIN, TEST)]
    return np.concatenate(
        [pairs_of(cell, it, *each, source) for it in networks for each in [(0, PROBE), *sets]]
    )


def generate_stimuli(job: Job, settings: ShardSettings) -> None:
    """Write the table of pairs that one shard's networks will see."""
    with atomic(job.outputs[0]) as partial:
        np.save(partial, stimulus_table(settings.cell, range(*settings.networks)))
