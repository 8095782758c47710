"""The data sets under `adaptation`: their own rules, and their place in that paper's chapter."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from relatum.adaptation.cell import Cell, Phase
from relatum.adaptation.config import Reported
from relatum.adaptation.dataset import COMPARISONS, OrderDataset
from relatum.adaptation.design.trial_lists import NO_PILOT, REVERSAL
from relatum.adaptation.people.learner import Learner
from relatum.adaptation.people.networks import FILES, Part, trained_file
from relatum.adaptation.people.settings import Cohort, Lists, Planning
from relatum.adaptation.training.apparatus import engine_module
from relatum.adaptation.training.costs import speed_of, training_effort
from relatum.adaptation.wiring.study import AdaptationWiring
from relatum.core.effort import Effort, Estimates
from relatum.core.errors import InputError
from relatum.core.job import JobSpec, job_spec
from relatum.core.recipes import Recipes
from relatum.core.wiring import engine_env, entry
from relatum.pipeline.datasets.chapters import DatasetChapter
from relatum.pipeline.datasets.rules import DatasetRules
from relatum.report.figures import Declared

PEOPLE = "relatum.adaptation.people"
# Whose lists networks take: the data set's people, or simulated ones for a cohort or for power.
TWINS, COHORT, POWER = "twins", "cohort", "power"
IN_A_PART, MOST_PARTS = 20, 64  # networks that one job trains, and jobs
LISTINGS = "lists/*/*-of-*.json"
USUAL_SIZE = 120  # of a file of trials, whose people are not known until it is read


class OrderChapter(DatasetChapter):
    """What these data sets add to any other. A method named after a rule gives that rule's job."""

    name = "adaptation"
    comparisons = COMPARISONS
    figure_packages = (*DatasetChapter.figure_packages, "adaptation")

    def __init__(self, rules: DatasetRules, recipes: Recipes) -> None:
        super().__init__(rules)
        self.recipes, self.study = recipes, rules.context.config.adaptation
        self.engine = self.study.engine
        self.device = "cpu" if self.engine == "compiled" else self.study.device

    def _dataset(self, name: str) -> OrderDataset:
        return entry(self.study.selected_datasets(), name)

    def _size(self, name: str, role: str) -> int:
        dataset = self._dataset(name)
        if role == POWER:
            return dataset.power.networks * len(dataset.design.alpha)
        source = dataset.simulate or dataset.collect
        return source.participants if source else USUAL_SIZE

    def _lists(self, name: str, role: str) -> Lists:
        design = self._dataset(name).design.resolved()
        design = replace(design, one_control_in=None) if role == POWER else design
        return Lists(design, self.context.seed, self._size(name, role))

    def list_inputs(self, name: str, role: str) -> list[Path]:
        return self.context.files(name, "trials.csv", "about.json") if role == TWINS else []

    def list_trials(self, name: str, role: str) -> JobSpec:
        if role == TWINS:
            return job_spec(f"{PEOPLE}.trials:list_people")
        return job_spec(f"{PEOPLE}.trials:list_simulated", self._lists(name, role))

    def _part_count(self, name: str, role: str) -> int:
        return min(math.ceil(self._size(name, role) / IN_A_PART), MOST_PARTS)

    def _parts(self, name: str, role: str) -> list[Path]:
        count = self._part_count(name, role)
        return [self.folder(name) / f"lists/{role}/{i + 1}-of-{count}.json" for i in range(count)]

    def take_lists(self, role: str, part: str) -> JobSpec:
        number, count = map(int, part.split("-of-"))
        learner = Learner(self.context.seed, self.engine, self.device)
        recipe = self.recipes[f"order.{self.engine}"]
        settings = Part(learner, recipe, role == TWINS, number - 1, count)
        return job_spec(f"{PEOPLE}.networks", settings, (engine_module(self.engine),))

    def env(self) -> str:
        return engine_env(self.engine, self.device)

    def effort(self, name: str, role: str) -> Effort:
        """At most, since only the job can tell which of its networks are stored."""
        design = self._dataset(name).design
        phases = (Phase(0, design.pairs),) * 2
        cell = Cell(0, design.feature, phases, test_pairs=design.blocks * design.choices)
        speed = speed_of(cell, self.engine, self.device)
        assert speed
        networks = math.ceil(self._size(name, role) / self._part_count(name, role))
        return training_effort(cell, networks, self.engine, speed)

    def cohort_inputs(self, name: str) -> list[Path]:
        return self._parts(name, COHORT)

    def assemble_networks(self, name: str) -> JobSpec:
        dataset = self._dataset(name)
        assert dataset.simulate
        cohort = Cohort(self._lists(name, COHORT), dataset.simulate, dataset.reading())
        return job_spec(f"{PEOPLE}.trials:assemble_cohort", cohort)

    def comparison_inputs(self, name: str) -> list[Path]:
        truths = ["generating_parameters.csv"] if self._dataset(name).simulate else []
        tables = self.context.files(name, "trials.csv", "about.json", "participants.csv", *truths)
        return tables + self._parts(name, TWINS)

    def compare_with_networks(self, name: str) -> JobSpec:
        return job_spec(f"{PEOPLE}.comparison", self._dataset(name).classing)

    def power_inputs(self, name: str) -> list[Path]:
        return self._parts(name, POWER)

    def plan_threshold(self, name: str) -> JobSpec:
        dataset = self._dataset(name)
        groups = [group for _, group in dataset.design.resolved().cells]
        share = groups.count(REVERSAL) / len(groups)
        plan = Planning(self._lists(name, POWER), dataset.power, dataset.classing, share)
        return job_spec(f"{PEOPLE}.power", plan)

    def able_to_have(self, extra: str) -> list[str]:
        every = self.study.selected_datasets().items()
        return {
            "experiment": [name for name, each in every if each.collect],
            "power": [name for name, each in every if len(each.design.alpha) > 1],
        }.get(extra, [])

    def traits(self) -> dict[str, list[str]]:
        return {
            name: own if self.collection.is_waiting(name) else ["order task", *own]
            for name, own in super().traits().items()
        }

    def tables(self, name: str) -> list[Path]:
        twins = [] if self.collection.is_waiting(name) else ["network_trials.csv"]
        return super().tables(name) + self.context.files(name, *twins)

    def figure_settings(self, name: str, figure: Declared) -> object:
        return self._dataset(name).power.tests() if figure.shows == "power" else None

    def parts(self, output: Path) -> list[Path]:
        """The stored networks that a job has listed."""
        with suppress(FileNotFoundError, InputError):
            if output.match(LISTINGS):
                return [trained_file(output, each) for each in FILES.read(output).values()]
        return []

    def in_use(self) -> set[Path]:
        listings = (it for name in self.datasets for it in self.folder(name).glob(LISTINGS))
        return {file for each in listings for file in self.parts(each)}


class AdaptationChapter(AdaptationWiring):
    """The paper's experiments on networks, with its data sets of people before them."""

    steps = OrderChapter.steps
    figure_packages = OrderChapter.figure_packages
    stores = {**AdaptationWiring.stores, "networks on lists": "*/trained/*.json"}  # noqa: RUF012
    lasting = (*AdaptationWiring.lasting, "trained", "lists", "experiment")

    def __init__(self, rules: DatasetRules, ids: Mapping[str, str] | None = None) -> None:
        super().__init__(rules.context.config.adaptation, rules.context.seed, ids)
        self.people = OrderChapter(rules, self.recipes)

    def traits(self) -> dict[str, list[str]]:
        return self.people.traits() | super().traits()

    def tables(self, name: str) -> list[Path]:
        return self.people.tables(name) if name in self.people.datasets else super().tables(name)

    def titles(self) -> dict[str, str]:
        return self.people.titles() | super().titles()

    def figure_settings(self, name: str, figure: Declared) -> object:
        if name in self.people.datasets:
            return self.people.figure_settings(name, figure)
        return super().figure_settings(name, figure)

    def report_settings(self) -> Reported:
        found = super().report_settings()
        found.study.datasets = self.config.selected_datasets()
        return found

    def in_use(self) -> set[Path]:
        return super().in_use() | self.people.in_use()

    def parts(self, output: Path) -> list[Path]:
        return super().parts(output) + self.people.parts(output)

    def unfinished(self) -> list[Path]:
        """After a withdrawal, only a run lists the others' networks again."""
        folders = map(self.folder, self.people.datasets)
        return super().unfinished() + [it for it in folders if not any(it.glob(LISTINGS))]

    def estimates(self) -> Estimates:
        return {**super().estimates(), "take_lists": self.people.effort}

    def notices(self) -> list[str]:
        return super().notices() + ([NO_PILOT] if self.people.datasets else [])

    def closing(self, outputs: Collection[Path]) -> list[str]:
        return self.people.closing(outputs)
