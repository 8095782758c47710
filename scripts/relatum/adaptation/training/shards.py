"""Which stored shards hold a cell's networks, and which are still to be trained."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from relatum.adaptation.cell import Cell, ShardSettings
from relatum.adaptation.config import COMPILED_SHARD, SLOW_SHARD
from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.experiment import Labels
from relatum.adaptation.training.records import SHARD, TrainedShard
from relatum.adaptation.training.rounds import Round, latest_round
from relatum.core.dependencies import current_name, edits_since
from relatum.core.records import optional
from relatum.core.wiring import outdated

NAME = re.compile(r"([0-9a-f]+)-(\d+)-(\d+)(\.[0-9a-f]+)?")


class Shard(NamedTuple):
    """Some networks of one cell, which one job trains and one file holds."""

    cell: Cell
    networks: range
    path: Path
    used: range  # those of its networks that no earlier shard of the plan has

    @property
    def name(self) -> str:
        return self.path.parent.name if self.cell.kept else self.path.stem

    @property
    def export_name(self) -> str:
        """Of the folder with the images that its used networks saw."""
        return f"{self.name}_{self.used[0]}-{self.used[-1]}"

    def read(self) -> TrainedShard:
        """With only the networks that are used."""
        if not self.path.exists():
            raise outdated(f"the list of shards with {self.path}")
        whole = SHARD.read(self.path)
        return TrainedShard(
            whole.settings,
            [each for each in whole.records if each.network in self.used],
            tuple(each for each in whole.choices if each.network in self.used),
            tuple(each for each in whole.insides if each.network in self.used),
        )


@dataclass(frozen=True)
class Plan:
    """All that names an experiment's shards."""

    design: ResolvedExperiment
    engine: str
    device: str
    recipes: dict[str, str]  # by engine; each stands for its device and mathematics
    search: str = optional("")  # names the rounds of a search

    def engine_of(self, cell: Cell) -> tuple[str, str]:
        """And its device. The compiled engine knows only the paper's network and images."""
        engine = "module" if cell.encoder else "torch" if cell.stimuli else self.engine
        return engine, "cpu" if engine == "compiled" else self.device

    def name(self, cell: Cell) -> str:
        return cell.name(self.recipes[self.engine_of(cell)[0]])

    def settings(self, cell: Cell, networks: range) -> ShardSettings:
        return ShardSettings(cell, (networks.start, networks.stop), *self.engine_of(cell))


def richer(cell: Cell) -> list[Cell]:
    """The cell, and those that train the same networks and record more."""
    return [
        replace(cell, course=course, kept=kept)
        for kept in sorted({cell.kept, True})
        for course in sorted({cell.course, True})
    ]


class Store:
    """An experiment's folder as it was when first looked at. No network in it is trained again."""

    def __init__(
        self, plan: Plan, folder: Path, size: int | None = 1, so_far: Round | None = None
    ) -> None:
        self.plan, self.folder, self.size = plan, folder, size
        self.so_far = so_far or latest_round(folder, plan.search)
        self.count = 0 if plan.search else plan.design.experiment.networks

    @cached_property
    def cells(self) -> list[tuple[Labels, Cell]]:
        """Those of the grid."""
        return list(self.plan.design.cells())

    @cached_property
    def wanted(self) -> list[tuple[Labels, Cell, int]]:
        """Each cell that has networks, with their number."""
        if not self.plan.search:
            return [(labels, cell, self.count) for labels, cell in self.cells]
        return [(labels, self.plan.design.cell(labels), n) for labels, n in self.so_far.cells]

    @cached_property
    def _stored(self) -> dict[str, list[tuple[range, Path]]]:
        files = {path.stem: path for path in self.folder.glob("shards/*.json")}
        files |= {path.parent.name: path for path in self.folder.glob("weights/*/shard.json")}
        found = defaultdict(list)
        for name, path in sorted(files.items()):
            if parts := NAME.fullmatch(name):
                found[parts[1]].append((range(int(parts[2]), int(parts[3]) + 1), path))
        return found

    def _path(self, cell: Cell, name: str) -> Path:
        if cell.kept:
            return self.folder / "weights" / name / "shard.json"
        return self.folder / "shards" / f"{name}.json"

    def cover(self, cell: Cell, count: int) -> list[Shard]:
        """Shards for the first networks of a cell: stored ones, and new ones between those.

        Training the new ones does not change the answer, so a second run has nothing to do.
        """
        own = next((it.file for it in cell.own_files()), None)
        stored = [
            Shard(variant, networks, path, networks)
            for variant in (richer(cell) if self._stored else ())
            for networks, path in self._stored.get(self.plan.name(variant), ())
            if not edits_since(path, own)
        ]
        name, first, shards = self.plan.name(cell), 0, []
        is_compiled = self.plan.engine_of(cell)[0] == "compiled"
        size = self.size or (COMPILED_SHARD if is_compiled else SLOW_SHARD)
        holders: dict[int, Shard] = {}  # the plainest for each network, and then the longest
        for shard in sorted(stored, key=lambda it: (it.cell != cell, -it.networks.stop)):
            for network in shard.networks:
                holders.setdefault(network, shard)
        while first < count:
            holder = holders.get(first)
            limit = holder.networks.stop if holder else first + size - first % size
            later = range(first + 1, min(limit, count))
            stop = next((n for n in later if holders.get(n) is not holder), later.stop)
            used, first = range(first, stop), stop
            if holder:
                shards.append(holder._replace(used=used))
            else:
                place = partial(self._path, cell)
                path = place(current_name(f"{name}-{used[0]}-{used[-1]}", place, own))
                shards.append(Shard(cell, used, path, used))
        return shards

    @cached_property
    def shards(self) -> list[tuple[Labels, list[Shard]]]:
        return [(labels, self.cover(cell, count)) for labels, cell, count in self.wanted]

    def distinct(self) -> list[Shard]:
        return list({it.path: it for _, shards in self.shards for it in shards}.values())

    @cached_property
    def waiting(self) -> list[Shard]:
        """Those still to be trained, with the trunks that they need."""
        shards = [each for each in self.distinct() if not each.path.exists()]
        trunks = {it.path: it for each in shards for it in self.trunks(each.cell, each.networks)}
        return [*shards, *(each for path, each in trunks.items() if not path.exists())]

    def exported(self) -> list[tuple[Labels, Shard]]:
        """A network's choices are recorded only where its weights are kept."""
        most = self.plan.design.experiment.export_networks
        return [
            (labels, shard._replace(used=range(shard.used.start, min(shard.used.stop, most))))
            for labels, cell, count in self.wanted
            for shard in self.cover(
                replace(cell, kept=True), count if cell.kept else min(count, most)
            )
            if shard.used.start < most
        ]

    def holding(self, cell: Cell, network: int, phase: int) -> Shard | None:
        """The stored shard that took a network through a phase, if there is one."""
        cell = cell.trunk() if phase <= cell.shared and cell.shared else cell
        shard = self.cover(cell, network + 1)[-1]
        return shard if shard.path.exists() else None

    def trunks(self, cell: Cell, networks: range) -> list[Shard]:
        """The shards from which these networks of a condition branch."""
        shards = self.cover(cell.trunk(), max(self.count, networks.stop)) if cell.shared else []
        return [
            it for it in shards if it.used.start < networks.stop and networks.start < it.used.stop
        ]

    @cached_property
    def _by_name(self) -> dict[str, Cell]:
        return {self.plan.name(cell): cell for _, cell, _ in self.wanted}

    @cached_property
    def _others_by_name(self) -> dict[str, Cell]:
        cells = {cell for _, cell, _ in self.wanted}
        cells |= {cell.trunk() for cell in cells if cell.shared}
        return {self.plan.name(each): each for cell in cells for each in richer(cell)}

    def named(self, name: str) -> Shard:
        """Any shard of this experiment, by its name alone, whatever is stored by now."""
        parts = NAME.fullmatch(name)
        cell = parts and (self._by_name.get(parts[1]) or self._others_by_name.get(parts[1]))
        if not (parts and cell):
            raise outdated(f"the shard {name}")
        networks = range(int(parts[2]), int(parts[3]) + 1)
        return Shard(cell, networks, self._path(cell, name), networks)
