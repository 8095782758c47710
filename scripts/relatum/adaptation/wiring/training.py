"""The jobs that train shards and export what those saw, and what they will cost."""

from dataclasses import replace
from pathlib import Path

from relatum.adaptation.design import columns
from relatum.adaptation.training.costs import Speed, speed_of, timed_speed, training_effort
from relatum.adaptation.training.planning import GENERATE, TRAIN
from relatum.adaptation.training.shards import Shard
from relatum.adaptation.wiring import shared
from relatum.adaptation.wiring.context import Context
from relatum.adaptation.wiring.search import SearchWiring
from relatum.core.effort import Effort
from relatum.core.errors import InputError
from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import WaitFor, env

UNTIMED = Speed(0.2, 0.1, 0.1)  # a generous guess, for a cluster's requests
MOST_EXPORTED = 200_000  # pairs of one experiment


class TrainingWiring:
    """The files, jobs and resources of each shard, by its experiment and its name."""

    def __init__(self, context: Context, common: shared.SharedWiring, search: SearchWiring) -> None:
        self.context, self.shared, self.search = context, common, search

    def _shard(self, name: str, shard: str) -> Shard:
        return self.context.store(name).named(shard)

    def _job(self, step: str, name: str, found: Shard, by_name: bool = False) -> JobSpec:
        settings = self.context.store(name).plan.settings(found.cell, found.networks)
        modules = shared.loaded_by_name(found.cell, settings.engine) if by_name else ()
        return job_spec(step, settings, modules)

    def _unless_stored(self, found: Shard, files: list[Path]) -> list[Path]:
        """Snakemake would train a stored shard again after making one of its inputs again."""
        return [it for it in files if it.exists()] if found.path.exists() else files

    def stimulus_inputs(self, name: str, shard: str) -> list[Path]:
        found = self._shard(name, shard)
        return self._unless_stored(found, shared.value_files(found.cell))

    def generate_stimuli(self, name: str, shard: str) -> JobSpec:
        return self._job(f"{GENERATE}:generate_stimuli", name, self._shard(name, shard))

    def inputs(self, name: str, shard: str) -> list[Path]:
        found = self._shard(name, shard)
        cell, trunks = found.cell, self.context.store(name).trunks(found.cell, found.networks)
        embeddings = shared.embedding_files(cell)
        files = [
            *(each.path for each in trunks),
            *shared.value_files(cell),
            *(embeddings or shared.pixel_files(cell)),
            *(each.with_suffix(".npy") for each in embeddings),
            *self.shared.backbone_files(cell),
            *self.shared.timing_files(cell),
        ]
        return self._unless_stored(found, list(dict.fromkeys(files)))

    def train_shard(self, name: str, shard: str) -> JobSpec:
        return self._job(TRAIN, name, self._shard(name, shard), by_name=True)

    def env(self, name: str, shard: str) -> str:
        return self.context.env(name, self._shard(name, shard).cell)

    def gpus(self, name: str, shard: str) -> int:
        return self.context.gpus(name, self._shard(name, shard).cell)

    def memory(self, name: str, shard: str) -> int:
        return self.context.memory(name, self._shard(name, shard).cell)

    def _effort(self, name: str, shard: Shard, untimed: Speed) -> Effort:
        engine, device = self.context.store(name).plan.engine_of(shard.cell)
        speed = speed_of(shard.cell, engine, device) or untimed
        return training_effort(shard.cell, len(shard.networks), engine, speed)

    def effort(self, name: str, shard: str) -> Effort:
        found = self._shard(name, shard)
        cell, device, unknown = found.cell, self.context.config.device, ""
        if cell.encoder and not speed_of(cell, "module", device):
            unknown = f"training `{cell.encoder.name}`, whose speed the target `cost` measures"
        return replace(
            self._effort(name, found, Speed(0, 0, 0)),
            unit="networks trained",
            subjects={str(found.path): len(found.networks)},
            timed=bool(timed_speed(cell, device)),
            unknown=unknown,
        )

    def minutes(self, name: str, shard: str) -> float:
        return self._effort(name, self._shard(name, shard), UNTIMED).minutes()

    # Exported pairs

    def export_inputs(self, name: str, shard: str) -> list[Path]:
        found = self._shard(name, shard)
        return [found.path, *shared.value_files(found.cell), *shared.pixel_files(found.cell)]

    def export_images(self, name: str, shard: str, span: str) -> JobSpec:
        first, last = map(int, span.split("-"))
        found = self._shard(name, shard)._replace(networks=range(first, last + 1))
        return self._job("relatum.adaptation.training.trials:export_images", name, found)

    def export_env(self, name: str, shard: str) -> str:
        stimuli = self._shard(name, shard).cell.stimuli
        return self.env(name, shard) if stimuli and stimuli.own else env("tables")

    def exported_files(self, name: str, wait_for: WaitFor) -> list[Path]:
        store = self.search.settled(name, wait_for)
        if clashes := columns.taken(pairs=True) & set(store.plan.design.experiment.grid):
            raise InputError(
                f"the grid name `{min(clashes)}` of {name} is a column of the exported pairs. Call "
                "it something else, which trains nothing again."
            )
        shards = [shard for _, shard in store.exported()]
        pairs = sum(
            len(it.used) * (phase.pairs + it.cell.test_pairs)
            for it in shards
            for phase in it.cell.phases
        )
        if pairs > MOST_EXPORTED:
            raise InputError(
                f"`pairs` would export {pairs:,} pairs of {name}, and the limit is "
                f"{MOST_EXPORTED:,}. Use a smaller grid or `export_networks`, or set `run`."
            )
        files = [
            (store.folder / "pairs" / it.export_name, it.path, *shared.value_files(it.cell))
            for it in shards
        ]
        return list(dict.fromkeys(path for each in files for path in each))
