"""The jobs whose files several shards share: images, backbones, embeddings and timings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from relatum.adaptation import shared
from relatum.adaptation.cell import Cell
from relatum.adaptation.design.resolving import BACKBONE_FILES, is_on_hub, listed
from relatum.adaptation.stimuli.catalogue import Loading
from relatum.adaptation.stimuli.table import pool_size
from relatum.adaptation.training.apparatus import engine_module
from relatum.adaptation.training.costs import Timing, Work, speed_of, timed_speed, work_of
from relatum.adaptation.training.embedding import Embedding
from relatum.adaptation.training.planning import BUILT_IN, EMBED
from relatum.adaptation.wiring.context import Context
from relatum.core.effort import Effort
from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import outdated

TIME = "relatum.adaptation.training.costs:time_encoder"
FIRST_GUESS = 0.5  # seconds for an image, where an encoder has not been timed


def loaded_by_name(cell: Cell, engine: str) -> tuple[str, ...]:
    """The modules that a job on this cell loads without an import statement."""
    built_in = cell.encoder and cell.encoder.built_in
    return (engine_module(engine), *([BUILT_IN[built_in]] if built_in else []))


def value_files(cell: Cell) -> list[Path]:
    """The values of a cell's features, if its images are the user's."""
    if cell.stimuli is None or cell.stimuli.kind != "images":
        return []
    return [shared.values_file(cell.stimuli, feature) for feature in cell.features()]


def pixel_files(cell: Cell) -> list[Path]:
    """The array of a cell's images, if they are the user's."""
    return [shared.pixels_file(cell.stimuli)] if cell.stimuli and value_files(cell) else []


def embedding_files(cell: Cell) -> list[Path]:
    """The records of a cell's embeddings, if its encoder is frozen."""
    features = cell.features() if cell.is_embedded else []
    files = (shared.embedding_files(cell, each, pool_size(cell, each)) for each in features)
    return [path for parts in files for path in parts]


class SharedWiring:
    """A job's `key` is its file's name, which any one of the cells that need it can explain."""

    def __init__(self, context: Context) -> None:
        self.context, self.device = context, context.config.device

    def _cells(self) -> Iterator[tuple[str, Cell]]:
        stores = self.context.stores.items()
        return ((name, cell) for name, store in stores for _, cell in store.cells)

    def files(self, cell: Cell) -> list[Path]:
        """All that a cell's training builds on, with a backbone as its folder."""
        records = embedding_files(cell)
        arrays = (
            *value_files(cell),
            *pixel_files(cell),
            *(it.with_suffix(".npy") for it in records),
        )
        return [*records, *arrays, *(file.parent for file in self.backbone_files(cell))]

    # The user's images

    def load_images(self, key: str) -> JobSpec:
        for name, catalogue in self.context.catalogues.items():
            design = self.context.store(name).plan.design
            assert design.stimuli and design.experiment.stimuli
            keys = {digest: feature for feature, digest in design.stimuli.values}
            if key in (*keys, design.stimuli.identity):
                feature, features = keys.get(key), design.experiment.all_features()
                identity = key if feature else catalogue.identity
                settings = Loading(listed(design.experiment.stimuli), features, feature, identity)
                return job_spec("relatum.adaptation.stimuli.catalogue:load_images", settings)
        raise outdated(f"the images {key}")

    # Backbones

    def backbone_files(self, cell: Cell) -> list[Path]:
        """Only one that is fetched has any."""
        folder = Path(cell.encoder.backbone) if cell.encoder and cell.encoder.backbone else None
        is_ours = folder and folder.is_relative_to(shared.SHARED)
        return [folder / file for file in BACKBONE_FILES] if folder and is_ours else []

    def fetch_backbone(self, key: str) -> JobSpec:
        for each in self.context.config.encoders().values():
            name = each.backbone
            if name and is_on_hub(name) and shared.backbone_folder(name).name == key:
                return job_spec("relatum.adaptation.encoders.hub", name)
        raise outdated(f"the backbone {key}")

    # Timings and embeddings

    def timing_files(self, cell: Cell) -> list[Path]:
        return [shared.timing_file(cell.encoder, self.device)] if cell.encoder else []

    @cached_property
    def _owners(self) -> dict[str, tuple[str, Cell, str]]:
        """An experiment, cell and feature for each timing and embedding."""
        owners: dict[str, tuple[str, Cell, str]] = {}
        for name, cell in self._cells():
            for path in self.timing_files(cell):
                owners.setdefault(path.stem, (name, cell, cell.feature))
            for feature in cell.features() if cell.is_embedded else ():
                owners.setdefault(shared.embedding_name(cell, feature), (name, cell, feature))
        return owners

    def _owner(self, key: str) -> tuple[str, Cell, str]:
        if key not in self._owners:
            raise outdated(f"the encoder behind {key}")
        return self._owners[key]

    def env(self, key: str) -> str:
        return self.context.env(*self._owner(key)[:2])

    def gpus(self, key: str) -> int:
        return self.context.gpus(*self._owner(key)[:2])

    def memory(self, key: str) -> int:
        return self.context.memory(*self._owner(key)[:2])

    def timing_inputs(self, key: str) -> list[Path]:
        return self.backbone_files(self._owner(key)[1])

    def time_encoder(self, key: str) -> JobSpec:
        cell, waiting = self._owner(key)[1], Work()
        for store in self.context.stores.values():
            for shard in store.waiting:
                if shard.cell.encoder == cell.encoder:
                    waiting += work_of(shard.cell, len(shard.networks))
        waiting += Work(looks=self.images_to_embed().get(cell.encoder, 0) // 2)
        settings = Timing(replace(cell, phases=cell.phases[:1]), self.device, waiting)
        return job_spec(TIME, settings, loaded_by_name(cell, "module"))

    def timings(self) -> list[Path]:
        return list({path: None for _, cell in self._cells() for path in self.timing_files(cell)})

    def embedding_inputs(self, key: str) -> list[Path]:
        cell = self._owner(key)[1]
        return [*self.timing_files(cell), *self.backbone_files(cell), *pixel_files(cell)]

    def embed_pool(self, key: str, first: str) -> JobSpec:
        _, cell, feature = self._owner(key)
        settings = Embedding(
            replace(cell, phases=cell.phases[:1]), feature, int(first), self.device
        )
        return job_spec(EMBED, settings, loaded_by_name(cell, "module"))

    def embedding_effort(self, key: str, first: str) -> Effort:
        _, cell, feature = self._owner(key)
        speed = speed_of(cell, "module", self.device)
        images = min(shared.PART, pool_size(cell, feature) - int(first))
        seconds = images * (speed.look / 2 if speed else FIRST_GUESS)
        return Effort(4 + seconds, timed=bool(timed_speed(cell, self.device)))

    def images_to_embed(self) -> dict[object, int]:
        """By encoder, for the shards that are still to be trained."""
        cells = {it.cell for store in self.context.stores.values() for it in store.waiting}
        parts = {
            path: (cell.encoder, min(shared.PART, size - i * shared.PART))
            for cell in cells
            for feature in (cell.features() if cell.is_embedded else ())
            for size in [pool_size(cell, feature)]
            for i, path in enumerate(shared.embedding_files(cell, feature, size))
            if not path.exists()
        }
        counts = Counter[object]()
        for encoder, count in parts.values():
            counts[encoder] += count
        return counts
