"""What all of the study's wiring shares: each experiment's plan, and where its jobs run."""

from pathlib import Path

from relatum.adaptation.analysis.settings import Grid, grid_of
from relatum.adaptation.cell import Cell
from relatum.adaptation.config import Adaptation
from relatum.adaptation.training.planning import plan_of
from relatum.adaptation.training.shards import Store
from relatum.core.recipes import Recipes
from relatum.core.wiring import RESULTS, engine_env, entry, env


class Context:
    """Each experiment's store of shards, and the resources that a cell needs."""

    def __init__(self, config: Adaptation, seed: int, recipes: Recipes) -> None:
        self.config, self.experiments = config, config.selected()
        found = {name: plan_of(config, name, seed, recipes) for name in self.experiments}
        self.catalogues = {name: each for name, (_, each) in found.items() if each}
        self.stores = {
            name: Store(plan, RESULTS / "adaptation" / name, config.shard_size)
            for name, (plan, _) in found.items()
        }

    def store(self, name: str) -> Store:
        return entry(self.stores, name)

    def grid(self, name: str) -> Grid:
        return grid_of(entry(self.experiments, name))

    def env(self, name: str, cell: Cell) -> str:
        """The encoder's own, or else that of the function that draws the stimuli."""
        encoder, stimuli = cell.encoder, self.experiments[name].stimuli
        own = encoder and self.config.encoders()[encoder.name].conda
        if file := own or (stimuli and stimuli.conda):
            return str(Path(file).expanduser().resolve())
        engine, device = self.store(name).plan.engine_of(cell)
        if encoder and encoder.backbone:
            return env("backbone_cuda" if device == "cuda" else "backbone")
        return engine_env("compiled" if engine == "compiled" else "torch", device)

    def gpus(self, name: str, cell: Cell) -> int:
        return int(self.store(name).plan.engine_of(cell)[1] == "cuda")

    def memory(self, name: str, cell: Cell) -> int:
        engine, device = self.store(name).plan.engine_of(cell)
        if engine == "compiled":
            return 600
        if device == "cuda":
            return 4000
        images = 8 * cell.test_pairs if cell.stimuli or cell.encoder else 0
        return (2500 if cell.encoder else 1000) + 100 * cell.training.batch_size + images
