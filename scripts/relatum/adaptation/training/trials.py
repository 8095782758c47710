"""The pairs that a kept shard's networks saw, each with what the network made of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relatum.adaptation.cell import Cell, ShardSettings
from relatum.adaptation.stimuli.files import write_image
from relatum.adaptation.stimuli.source import TRAIN, Source
from relatum.adaptation.stimuli.table import pairs_of, source_of
from relatum.adaptation.training.records import SHARD, Choices, TrainedShard
from relatum.core.job import Job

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
    """Each network's pairs and choices, by phase and use."""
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


def export_images(job: Job, settings: ShardSettings) -> None:
    """Write the images that one shard's networks saw."""
    folder, source = job.outputs[0], source_of(settings.cell)
    folder.mkdir(parents=True, exist_ok=True)
    for trials in trials_of(settings.cell, SHARD.read(job.input("shard.json")), source):
        if trials.choices.network not in range(*settings.networks):
            continue
        for i, names in enumerate(trials.files):
            if not all((folder / name).exists() for name in names):
                (pair,) = source.images(trials.feature, trials.pairs[i : i + 1]).channels()
                for name, image in zip(names, pair, strict=True):
                    write_image(folder / name, image)
