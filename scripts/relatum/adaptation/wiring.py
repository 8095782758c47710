"""Which files, settings and resources each rule of study 1 needs."""

from collections.abc import Mapping
from pathlib import Path

from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.config import Adaptation, Experiment
from relatum.adaptation.training.records import ShardSettings
from relatum.adaptation.training.shards import Shard, Sharding
from relatum.core.digests import digest
from relatum.core.job import Order, order
from relatum.core.wiring import engine_env, entry, outdated
from relatum.report.figures import Declared
from relatum.report.study import StudyWiring

JOBS = f"{__package__}.jobs"
ENGINES = {name: f"{__package__}.encoders.{name}_engine" for name in ("compiled", "torch")}


def traits_of(experiment: Experiment) -> list[str]:
    changes = len(experiment.schedule) > 1
    found = {
        "pathways": changes,
        "pathways over several names": changes
        and sum(len(values) > 1 for values in experiment.grid.values()) > 1,
        "whole course": experiment.course and not experiment.stop_at_criterion,
        "learning times": experiment.course,
        "phase ends alone": not experiment.course,
    }
    return [trait for trait, holds in found.items() if holds]


class AdaptationWiring(StudyWiring):
    name = "adaptation"
    title = "Adaptation (Barak and Loewenstein)"
    citation = (
        "Tomer Barak and Yonatan Loewenstein, “Two pathways to resolve relational "
        "inconsistencies” (arXiv 2411.05809)"
    )
    recipe_modules = {  # noqa: RUF012
        "stimuli": (f"{JOBS}.generate_stimuli",),
        **{f"training.{name}": (f"{JOBS}.train_shard", each) for name, each in ENGINES.items()},
    }

    def __init__(self, config: Adaptation, seed: int, ids: Mapping[str, str] | None = None) -> None:
        super().__init__(ids)
        self.config, self.seed, self.experiments = config, seed, config.selected()
        self.shards = {name: self._sharding(name).shards() for name in self.experiments}
        self.training_env = engine_env(config.engine, config.device)
        self.training_gpus = int(config.device == "cuda")

    # Training

    def _sharding(self, name: str) -> Sharding:
        engine, device = self.config.engine, self.config.device
        recipe = digest(engine, device, self.recipes["stimuli"], self.recipes[f"training.{engine}"])
        return Sharding(entry(self.experiments, name), self.seed, self.config.shard_size, recipe)

    def _shard(self, name: str, shard: str) -> Shard:
        if shard not in entry(self.shards, name):
            raise outdated(f"the shard {shard}")
        return self.shards[name][shard]

    def _shard_settings(self, name: str, shard: str) -> ShardSettings:
        _, cell, networks = self._shard(name, shard)
        span = (networks.start, networks.stop)
        return ShardSettings(cell, span, self.config.engine, self.config.device)

    def generate_stimuli(self, name: str, shard: str) -> Order:
        return order(f"{JOBS}.generate_stimuli", self._shard_settings(name, shard))

    def train_shard(self, name: str, shard: str) -> Order:
        engine = ENGINES[self.config.engine]
        return order(f"{JOBS}.train_shard", self._shard_settings(name, shard), (engine,))

    def training_minutes(self, name: str, shard: str) -> float:
        """Three times the estimate, for slower nodes, and time to compile."""
        return 2 + 3 * self._shard(name, shard).core_seconds(self.config.engine) / 60

    def training_memory(self, name: str, shard: str) -> int:
        if self.config.engine == "compiled":
            return 600
        batch = self._shard(name, shard).cell.training.batch_size
        return 4000 if self.config.device == "cuda" else 1000 + 100 * batch

    def shard_files(self, name: str) -> list[Path]:
        folder = self.folder(name) / "shards"
        return [folder / f"{shard}.json" for shard in entry(self.shards, name)]

    # Analysis

    def _grid(self, name: str) -> Grid:
        experiment = entry(self.experiments, name)
        return Grid(list(experiment.grid), experiment.threshold_over)

    def collect_networks(self, name: str) -> Order:
        return order(f"{JOBS}.collect_networks", self._sharding(name))

    def count_pathways(self, name: str) -> Order:
        return order(f"{JOBS}.count_pathways", self._grid(name))

    def fit_thresholds(self, name: str) -> Order:
        return order(f"{JOBS}.fit_thresholds", self._grid(name))

    def solve_simplified_model(self) -> Order:
        return order(f"{JOBS}.solve_simplified_model", self._settings_of("simplified_model"))

    # The report and the console

    def _settings_of(self, name: str) -> object:
        entries: dict[str, object] = {**self.experiments, "example_pairs": self.seed}
        if self.config.simplified_model:
            entries["simplified_model"] = self.config.simplified_model
        return entry(entries, name)

    def figure_settings(self, name: str, figure: Declared) -> object:
        return self._settings_of(name)

    def traits(self) -> dict[str, list[str]]:
        found = {name: traits_of(each) for name, each in self.experiments.items()}
        return found | {name: [name] for name in self.config.extras()}

    def tables(self, name: str) -> list[Path]:
        tables = ["networks", "pathways", "thresholds"] if name in self.experiments else []
        return [self.folder(name) / f"{table}.csv" for table in tables]

    def claim_tables(self) -> list[Path]:
        files = [
            self.folder(name) / f"{table}.csv"
            for name, experiment in self.experiments.items()
            for table in ["networks"] + ["course", "learning_times"] * experiment.course
        ]
        if "simplified_model" in self.config.extras():
            files.append(self.folder("simplified_model") / "phase_diagram.csv")
        return files

    def report_settings(self) -> Adaptation:
        extras = {name: getattr(self.config, name) for name in self.config.extras()}
        return Adaptation(experiments=self.experiments, **extras)

    def stored(self) -> dict[str, list[Path]]:
        return {"shards": [file for name in self.shards for file in self.shard_files(name)]}

    def core_seconds(self) -> tuple[float, list[str]]:
        shards = (shard for named in self.shards.values() for shard in named.values())
        waiting = zip(shards, self.stored()["shards"], strict=True)
        engine = self.config.engine
        return sum(shard.core_seconds(engine) for shard, file in waiting if not file.exists()), []
