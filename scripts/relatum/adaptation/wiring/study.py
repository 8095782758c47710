"""What this paper gives the workflow and the report."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from relatum.adaptation.cell import Cell
from relatum.adaptation.config import Adaptation, Reported
from relatum.adaptation.design.departures import departures
from relatum.adaptation.training.planning import RECIPES
from relatum.adaptation.training.shards import Store
from relatum.adaptation.wiring.context import Context
from relatum.adaptation.wiring.search import SearchWiring
from relatum.adaptation.wiring.shared import SharedWiring
from relatum.adaptation.wiring.training import TrainingWiring
from relatum.core.effort import Estimates, Forecasts
from relatum.core.errors import InputError
from relatum.core.job import JobSpec, job_spec
from relatum.core.recipes import Recipes
from relatum.core.wiring import entry
from relatum.migrations import searches
from relatum.report.figures import Declared
from relatum.report.study import StudyWiring

TABLES = {
    "any": ("networks", "pathways", "thresholds", "threshold_differences", "threshold_exponents"),
    "phases": ("changes", "change_pathways", "change_thresholds", "change_threshold_differences"),
    "conditions": ("conditions",),
    "inside": ("weights", "representation", "layers"),
    "learning times": ("learning_times",),
    "simplified_model": ("phase_diagram", "exponents"),
}
LACKING = {
    "inside": "to look inside the networks of {}, set `keep_weights: true`.",
    "conditions": "the experiment {} has no two `conditions` to compare.",
}
ANALYSIS = "relatum.adaptation.analysis"
SUMMARIES = ("pathways", "thresholds", "differences", "exponents", "conditions")


def _ends_reversed(cell: Cell) -> bool:
    """Whether the paper's comparison of the first rule with the last means anything."""
    first = next((phase.rule for phase in cell.phases if phase.rule), 0)
    return len(cell.phases) == 2 or (first * cell.phases[-1].rule < 0 and not cell.features()[1:])


def _reversals(cell: Cell) -> int:
    rules = [(cell.feature_in(i), it.rule > 0) for i, it in enumerate(cell.phases) if it.rule]
    return sum(before != after for before, after in pairwise(rules))


def traits_of(store: Store) -> list[str]:
    """What an experiment has, which decides its tables, figures and questions."""
    experiment, cells = store.plan.design.experiment, [cell for _, cell in store.cells]
    longest, pathways = max(len(cell.phases) for cell in cells), any(map(_ends_reversed, cells))
    varied = [name for name, values in experiment.factors.items() if len(values) > 1]
    has_thresholds = experiment.threshold_over in varied
    found = {
        "any": True,
        "phases": longest > 1,
        "pathways": pathways,
        "pathways over several names": pathways and has_thresholds and len(varied) > 1,
        "changes": longest > 2,
        "several reversals": has_thresholds and max(map(_reversals, cells)) > 1,
        "conditions": len(experiment.conditions) > 1,
        "whole course": experiment.course and not experiment.stop_at_criterion,
        "learning times": experiment.course,
        "phase ends alone": not experiment.course,
        "inside": experiment.keep_weights,
    }
    return [trait for trait, holds in found.items() if holds]


class AdaptationWiring(StudyWiring):
    """The experiments' tables, stored results and part of the report."""

    name = "adaptation"
    title = "Adaptation (Barak and Loewenstein)"
    citation = (
        "Barak, T., & Loewenstein, Y. (2024). Two pathways to resolve relational inconsistencies. "
        "arXiv:2411.05809."
    )
    sections = "relatum.adaptation.sections"
    claims = "relatum.adaptation.claims"
    figure_packages: ClassVar[tuple[str, ...]] = ("adaptation",)
    stores = {  # noqa: RUF012
        "shards": "*/shards/*.json",
        "shards with weights": "*/weights/*",
        "rounds of searches": "*/search/*.json",
        "images and embeddings": "_shared/*/*.npy",
        "records of embeddings": "_shared/embeddings/*.json",
        "backbones": "_shared/backbones/*",
    }
    lasting: ClassVar[tuple[str, ...]] = ("shards", "weights", "stimuli", "search")

    def __init__(self, config: Adaptation, seed: int, ids: Mapping[str, str] | None = None) -> None:
        super().__init__(Recipes(self.name, RECIPES, ids))
        self.config, self.seed, self.experiments = config, seed, config.selected()
        self.context = Context(config, seed, self.recipes)
        self.shared = SharedWiring(self.context)
        self.search = SearchWiring(self.context)
        self.training = TrainingWiring(self.context, self.shared, self.search)
        self._traits = cache(lambda name: traits_of(self.context.store(name)))

    # Analysis

    def step(self, step: str, told: str = "grid", needs: str = "any") -> Callable[[str], JobSpec]:
        """The job of a step in `analysis`, for experiments with the trait that it `needs`. It is
        told the experiment's `grid`, or the `plan` of its shards."""

        def job(name: str) -> JobSpec:
            if needs not in self._traits(name):
                raise InputError(LACKING[needs].format(name))
            settings = self.context.store(name).plan if told == "plan" else self.context.grid(name)
            return job_spec(f"{ANALYSIS}.{step}", settings)

        return job

    def solve_simplified_model(self) -> JobSpec:
        return job_spec(f"{ANALYSIS}.simplified", self._settings_of("simplified_model"))

    def pairs(self) -> list[Path]:
        if not self.experiments:
            raise InputError("`pairs` needs an adaptation experiment.")
        return [self.folder(name) / "pairs" / "trials.csv" for name in self.experiments]

    # The report and the console

    def _settings_of(self, name: str) -> object:
        entries: dict[str, object] = {**self.experiments, "example_pairs": self.seed}
        if self.config.simplified_model:
            entries["simplified_model"] = self.config.simplified_model
        return entry(entries, name)

    def figure_settings(self, name: str, figure: Declared) -> object:
        return self._settings_of(name)

    def traits(self) -> dict[str, list[str]]:
        found = {name: self._traits(name) for name in self.experiments}
        return found | {name: [name] for name in self.config.extras()}

    def _tables(self, name: str) -> list[Path]:
        tables = (table for trait in self.traits()[name] for table in TABLES.get(trait, ()))
        return [self.folder(name) / f"{table}.csv" for table in tables]

    def summaries(self, name: str) -> list[Path]:
        return [it for it in self._tables(name) if it.stem.endswith(SUMMARIES)]

    def tables(self, name: str) -> list[Path]:
        exports = ("tables.xlsx", "tables.tex") if name in self.experiments else ()
        return self._tables(name) + [self.folder(name) / each for each in exports]

    def titles(self) -> dict[str, str]:
        return {name: each.title for name, each in self.experiments.items() if each.title}

    def claim_tables(self) -> list[Path]:
        files = [
            self.folder(name) / f"{table}.csv"
            for name, experiment in self.experiments.items()
            for table in ("networks", "pathways", "course", "learning_times")
            if experiment.course or table in ("networks", "pathways")
        ]
        if "simplified_model" in self.config.extras():
            files.append(self.folder("simplified_model") / "phase_diagram.csv")
        return files

    def _allowed(self, name: str) -> list[str]:
        design = self.context.store(name).plan.design
        return [it.text for it in departures(design, self.context.catalogues.get(name))]

    def report_settings(self) -> Reported:
        extras = {name: getattr(self.config, name) for name in self.config.extras()}
        encoders = self.config.custom_encoders
        study = Adaptation(experiments=self.experiments, custom_encoders=encoders, **extras)
        return Reported(study, self.traits(), {it: self._allowed(it) for it in self.experiments})

    def notices(self) -> list[str]:
        return [f"{name}: {line}" for name in self.experiments for line in self._allowed(name)]

    def stored(self) -> dict[str, list[Path]]:
        """The shard of each network, since other recipes may have other shards."""
        shards = (
            it for store in self.context.stores.values() for _, own in store.shards for it in own
        )
        return {"networks": [shard.path for shard in shards for _ in shard.used]}

    def in_use(self) -> set[Path]:
        shards = [
            shard
            for store in self.context.stores.values()
            for own in (*store.distinct(), *(each for _, each in store.exported()))
            for shard in (own, *store.trunks(own.cell, own.networks))
        ]
        shared = {it for cell in {each.cell for each in shards} for it in self.shared.files(cell)}
        rounds = set[Path]()
        for store in self.context.stores.values():
            rounds |= {
                *store.folder.glob(f"search/{store.plan.search}-*"),
                *(searches.rounds(store.folder) if store.plan.search else ()),
            }
        return shared | rounds | {it.path.parent if it.cell.kept else it.path for it in shards}

    def unfinished(self) -> list[Path]:
        stores = self.context.stores.values()
        folders = [it.folder for it in stores if it.plan.search and not it.so_far.is_last]
        return [*folders, self.folder("_shared")] if folders else []

    def parts(self, output: Path) -> list[Path]:
        return list(output.parent.glob("network-*")) if output.name == "shard.json" else []

    def estimates(self) -> Estimates:
        return {
            **dict.fromkeys(("train_shard", "train_and_keep"), self.training.effort),
            "embed_pool": self.shared.embedding_effort,
        }

    def forecasts(self) -> Forecasts:
        return {"collect_networks": self.search.forecast}
