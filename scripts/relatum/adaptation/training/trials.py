"""The pairs that a kept shard's networks saw, each with what the network made of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relatum.adaptation.cell import Cell
from relatum.adaptation.stimuli.source import TRAIN, Source
from relatum.adaptation.stimuli.table import pairs_of
from relatum.adaptation.training.records import Choices, TrainedShard

SIDES = ("left", "right")


class Trials(NamedTuple):
    """Of one network, in one phase's training or test."""

    choices: Choices
    feature: str
    pairs: np.ndarray
    files: list[list[str]]  # the names of each pair's images

    @property
    def use(self) -> str:
        return "train" if self.choices.use == TRAIN else "test"


def trials_of(cell: Cell, shard: TrainedShard, source: Source) -> Iterator[Trials]:
    for each in sorted(shard.choices, key=lambda it: (it.network, it.phase, it.use)):
        feature = cell.feature_in(each.phase - 1)
        pairs = pairs_of(cell, each.network, each.phase - 1, each.use, source)[: len(each.theta)]
        found = Trials(each, feature, pairs, [])
        if cell.stimuli and cell.stimuli.kind != "function":
            stem = feature if cell.stimuli.kind == "pool" else "image"
            files = [[f"{stem}-{image}.png" for image in pair] for pair in pairs["images"]]
        else:
            stem = f"network-{each.network}-phase-{each.phase}-{found.use}"
            files = [[f"{stem}-{i + 1}-{side}.png" for side in SIDES] for i in range(len(pairs))]
        yield found._replace(files=files)
