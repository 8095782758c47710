"""How the fits or the evidence of a cohort are split into jobs, and what those will take."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from relatum.core.digests import digest
from relatum.core.effort import Effort
from relatum.core.wiring import outdated
from relatum.modelling.estimation.batches import input_files
from relatum.modelling.estimation.fit_files import Fitted, fittable, stems, stored_files
from relatum.modelling.simulation.records import SIMULATED_BATCH
from relatum.pipeline.datasets.context import DATA, Context
from relatum.pipeline.datasets.models import ModelWiring

STARTS = 10  # a job's work is to take about so many times its start, and up to twice that
FEW = 4  # people, who get a job each
UNTIMED_JOBS, UNTIMED_BATCH = 64, 20  # a model that may be slow gets so many jobs, or of this size
BATCH_NAME = re.compile("batch[0-9a-f]+")
Batches = dict[str, list[str]]  # the stems of each one's results


def in_batches(names: list[str], count: int) -> Batches:
    """Batches by the digests that the names begin with, so that an edit moves nobody else."""
    batches = defaultdict(list)
    for name in sorted(names):
        batches[int(name[:8], 16) % count].append(name)
    return {f"batch{digest(each)}": each for each in batches.values()}


@dataclass
class CohortJobs:
    """The jobs that fit a cohort, or estimate its evidence. A job's `key` is
    the names of its inputs, or that of its batch."""

    context: Context
    kind: str  # of its folder
    verb: str
    models: Callable[[str, str], list[Fitted]]  # by data set and cohort
    seconds: Callable[[str, str, int, int], float]  # by data set, model, trials and items
    engine: str = ""  # of the networks, if not the config's
    _known: dict[tuple[object, ...], Batches] = field(default_factory=dict)

    @cached_property
    def wiring(self) -> ModelWiring:
        return ModelWiring(self.context, self.engine or self.context.config.alignment.engine)

    def _place(self, name: str, cohort: str, model: str) -> Path:
        return self.context.folder(name) / self.kind / cohort / model

    def files(self, name: str, cohort: str = DATA) -> list[Path]:
        """The stored results that a cohort needs."""
        return stored_files(self.context.folder(name), self.kind, cohort, self.models(name, cohort))

    def stored(self) -> list[Path]:
        """The same for every cohort that is listed."""
        return [file for each in self.context.listed_cohorts() for file in self.files(*each)]

    def _count(self, name: str, model: str, people: int, size: tuple[int, int]) -> int:
        """How many jobs these people are worth. It is a power of two, so that it seldom changes."""
        entry = self.context.registry[model]
        if people <= FEW:
            return people
        wanted = people * self.seconds(name, model, *size) / (STARTS * entry.start_seconds)
        if not entry.is_timed:
            wanted = max(wanted, UNTIMED_JOBS, 2 * people / UNTIMED_BATCH)
        return 2 ** math.floor(math.log2(max(wanted, 1)))

    def _batches(self, name: str, cohort: str, model: str) -> Batches:
        """Empty where each file of people is worth a job of its own."""
        index = self.context.index(name, cohort)
        if (key := (name, cohort, model, id(index))) not in self._known:
            people = sum(index.counts) if index.counts else len(index.people)
            count = self._count(name, model, people, index.size or (0, 0))
            found = [it for it in self.models(name, cohort) if it.model == model]
            place, self._known[key] = self._place(name, cohort, model), {}
            if found and count < len(index.people):
                self._known[key] = in_batches(stems(place, self.kind, index, found[0]), count)
        return self._known[key]

    def outputs(self, name: str, cohort: str = DATA) -> list[Path]:
        """The outputs of all a cohort's jobs."""
        models = fittable(self.models(name, cohort), self.context.index(name, cohort).lacks)
        return [file for each in models for file in self.outputs_of(name, cohort, each)]

    def outputs_of(self, name: str, cohort: str, model: Fitted) -> list[Path]:
        """Those of one model. Results that were all made one by one need no batch."""
        place, batches = (
            self._place(name, cohort, model.model),
            self._batches(name, cohort, model.model),
        )
        if not batches:
            return stored_files(self.context.folder(name), self.kind, cohort, [model])
        if not any(place.glob(f"batch*-{model.recipe}.json")):
            files = [place / f"{stem}.json" for each in batches.values() for stem in each]
            if all(map(Path.exists, files)):
                return files
        return [place / f"{key}-{model.recipe}.json" for key in batches]

    def batch(self, name: str, cohort: str, model: str, key: str) -> list[str]:
        """The results that a batch makes. Empty for a job that has a single file."""
        if not BATCH_NAME.fullmatch(key):
            return []
        if key not in (batches := self._batches(name, cohort, model)):
            raise outdated(f"the {key} of {model}")
        return batches[key]

    def parts(self, output: Path) -> list[Path]:
        """The results that a batch's receipt stands for."""
        *_, name, _, cohort, model, file = output.parts
        found = self.batch(name, cohort, model, file.partition("-")[0])
        return [output.with_name(f"{stem}.json") for stem in found]

    def inputs(self, name: str, cohort: str, key: str) -> list[Path]:
        """The inputs of a job."""
        people = self.context.folder(name) / "people" / cohort
        return [people / "index.json"] if BATCH_NAME.fullmatch(key) else input_files(people, key)

    def _effort(
        self, name: str, cohort: str, model: str, people: dict[str, int], jobs: float = 1
    ) -> Effort:
        simulated = cohort != DATA or self.context.dataset(name).source == "simulate"
        seconds = sum(people.values()) * self.seconds(name, model, *self.context.size(name))
        found = self.wiring.running(name, model, seconds, jobs)
        return replace(
            found,
            unit=f"{'simulated people' if simulated else 'people'} {self.verb}",
            subjects={f"{name} {cohort} {key}": count for key, count in people.items()},
            kernels=found.kernels if people else "",
        )

    def effort(self, name: str, cohort: str, model: str, key: str) -> Effort:
        """What is left of a job's work."""
        place, batch = self._place(name, cohort, model), self.batch(name, cohort, model, key)
        waiting = [it for it in batch if not (place / f"{it}.json").exists()] if batch else [key]
        index = self.context.index(name, cohort)
        people = dict(index.holders.get(it[:16], (it, 1)) for it in waiting)
        return self._effort(name, cohort, model, people)

    def minutes(self, name: str, cohort: str, model: str, key: str) -> float:
        """The time that a job asks of a cluster."""
        found = self.effort(name, cohort, model, key)
        if found.unknown:
            return found.minutes(2 + 8 * max(1, len(found.subjects)))
        return found.minutes(10 if self.context.registry[model].custom else 2)

    def likely(self, name: str, cohort: str = DATA) -> list[Fitted]:
        """The models that a cohort is likely to get, before its people are listed."""
        if index := self.context.listed(name):
            return fittable(self.models(name, cohort), index.lacks)
        has_rewards = self.context.dataset(name).columns.get("reward")
        return [
            it
            for it in self.models(name, cohort)
            if it.is_meant([] if has_rewards else ["rewards"])
        ]

    def forecast(self, name: str, cohort: str = DATA, people: int | None = None) -> list[Effort]:
        """The work for people who are yet to be listed. Stored results are taken to be theirs."""
        efforts = []
        if people is None and not (people := self.context.dataset(name).known_size()):
            efforts = [Effort(0, unknown=f"whoever is new in {name}, until its trials are read")]
            people = len(index.people) if (index := self.context.listed(name)) else 0
        in_a_file = 1 if cohort == DATA else SIMULATED_BATCH
        for each in self.likely(name, cohort):
            files = self._place(name, cohort, each.model).glob(f"*-{each.recipe}.json")
            if (
                count := people - in_a_file * sum(not BATCH_NAME.match(it.name) for it in files)
            ) > 0:
                most = self._count(name, each.model, people, self.context.size(name))
                jobs = min(most, count / in_a_file)
                efforts.append(self._effort(name, cohort, each.model, {"": count}, jobs))
        return efforts
