"""From an experiment to its cells and training shards."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from relatum.adaptation.cell import Cell, Phase, Training
from relatum.adaptation.config import SWEEPABLE, Experiment
from relatum.core.digests import digest
from relatum.core.records import plain

Labels = dict[str, str | float]  # a cell's feature and grid values


class Shard(NamedTuple):
    labels: Labels
    cell: Cell
    networks: range

    def core_seconds(self, engine: str) -> float:
        """A rough cost on one laptop core, from the figures in docs/performance.md."""
        cell = self.cell
        pairs = sum(phase.pairs for phase in cell.phases)
        moments = math.ceil(pairs / cell.training.batch_size) if cell.course else len(cell.phases)
        pair_steps = pairs * cell.training.steps + moments * cell.test_pairs * 2 / 3
        per_step = 0.045 if engine == "torch" else 6e-5 if cell.feature == "number" else 1.3e-4
        return 1 + len(self.networks) * pair_steps * per_step


@dataclass(frozen=True)
class Sharding:
    experiment: Experiment
    seed: int
    size: int
    recipe: str  # stands for the engine and its mathematics

    def shards(self) -> dict[str, Shard]:
        """Each by a name that changes with its cell and the recipe."""
        named = {}
        count = self.experiment.networks
        for labels, cell in cells(self.experiment, self.seed):
            name = digest(plain(cell), self.recipe)
            for first in range(0, count, self.size):
                networks = range(first, min(first + self.size, count))
                named[f"{name}-{first}-{networks[-1]}"] = Shard(labels, cell, networks)
        return named


def cells(experiment: Experiment, seed: int) -> Iterator[tuple[Labels, Cell]]:
    fixed = experiment.model_dump(by_alias=True)
    stop = experiment.criterion if experiment.stop_at_criterion else None
    for feature in experiment.features:
        for values in itertools.product(*experiment.grid.values()):
            point = dict(zip(experiment.grid, values, strict=True))
            setting = {name: float(point.get(name, fixed[name])) for name in SWEEPABLE}
            phases = tuple(
                Phase(_rule(phase.rule, point), phase.pairs or int(setting["pairs"]))
                for phase in experiment.schedule
            )
            training = Training(
                learning_rate=setting["learning_rate"],
                rate_ratio=setting["rate_ratio"],
                ring_weight=setting["lambda"],
                r_squared=setting["r_squared"],
                batch_size=int(setting["batch_size"]),
                steps=int(setting["steps"]),
            )
            measuring = (experiment.test_pairs, experiment.course, stop)
            yield {"feature": feature, **point}, Cell(seed, feature, phases, training, *measuring)


def _rule(rule: float | str, point: dict[str, float]) -> float:
    if isinstance(rule, str):
        rule = -point[rule[1:]] if rule.startswith("-") else point[rule]
    return rule + 0.0
