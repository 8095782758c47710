"""One participant's learning trials as a fit needs them, and the files that hold people."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from relatum.alignment.experiment.space import unit_scale
from relatum.core.digests import digest
from relatum.core.records import optional, to_json
from relatum.core.stored import Stored
from relatum.data.info import DatasetInfo
from relatum.modelling.interface import Task

NO_ANSWER = -1


@dataclass(frozen=True)
class Truth:
    """What a simulated person was made with."""

    generator: str = optional("")
    parameters: dict[str, float] | None = optional(None)
    condition: str = optional("")  # of those whom an impostor passes for


@dataclass(frozen=True)
class Performance:
    """Expected accuracy and distance from the target."""

    block: int
    accuracy: float
    distance: float


@dataclass(frozen=True)
class Person:
    """In the data's own units. Fits are named by these fields, so a new one must be `optional`."""

    participant: str
    features: list[list[float]]  # by item
    options: list[list[float]]
    answers: list[int]  # by item
    items: list[int]  # by trial, as are the next three
    blocks: list[int]
    is_choice: list[bool]
    choices: list[int]  # an option, or NO_ANSWER
    truth: Truth = field(default_factory=Truth)
    targets: list[int] | None = optional(None)  # by trial, if an item's answer ever changes
    feedback: list[int] | None = optional(None)  # by trial, if it is ever absent or false
    offered: list[list[int]] | None = optional(None)  # by trial, if some have fewer options
    rt: list[float | None] | None = optional(None)  # by trial, only for a model that reads it

    @cached_property
    def right(self) -> np.ndarray:
        """The right option, by trial."""
        return np.array(self.targets or np.array(self.answers)[self.items])

    @cached_property
    def task(self) -> Task:
        features, options = np.array(self.features, float), np.array(self.options, float)
        arrays = [unit_scale(features, features), unit_scale(options, options)]
        arrays += [np.array(each) for each in (self.answers, self.items, self.is_choice)]
        arrays += map(np.array, (self.feedback or self.right, self.choices, self.blocks))
        arrays.append(np.array(self.rt or [None] * len(self.items), float))
        for array in arrays:
            array.flags.writeable = False
        return Task(*arrays)

    @cached_property
    def _is_offered(self) -> np.ndarray:
        return np.array([np.isin(range(len(self.options)), each) for each in self.offered or []])

    def among_offered(self, probabilities: np.ndarray) -> np.ndarray:
        """A model rates all options, and a choice is among those on the screen (Luce's rule)."""
        if not self.offered:
            return probabilities
        odds = np.maximum(probabilities, 1e-30) * self._is_offered
        return odds / odds.sum(-1, keepdims=True)

    def performance(self, probabilities: np.ndarray) -> list[Performance]:
        options, task, right = np.array(self.options), self.task, self.right
        apart = np.linalg.norm(options[:, None] - options, axis=2)
        accuracy = probabilities[np.arange(task.n_trials), right]
        distance = (probabilities * apart[right]).sum(1)
        blocks = np.array(self.blocks)
        rows = []
        for block in np.unique(blocks[task.is_choice]).tolist():
            own = task.is_choice & (blocks == block)
            rows.append(Performance(block, accuracy[own].mean(), distance[own].mean()))
        return rows


@dataclass(frozen=True)
class NewTrial:
    """A generalisation trial after all learning, in the data's own units."""

    features: list[float]
    options: list[list[float]]
    choice: int


@dataclass(frozen=True)
class Index:
    people: list[str]  # the names of their files
    has_features: bool
    has_positions: bool = optional(True)
    timed: list[str] | None = optional(None)  # the same people, with their response times
    new_trials: list[str] | None = optional(None)  # by file of people: that of their new trials
    size: tuple[int, int] | None = optional(None)  # a person's mean trials and items, for costs
    counts: list[int] | None = optional(None)  # of people by file, if a file has several

    @cached_property
    def holders(self) -> dict[str, tuple[str, int]]:
        """By the name of a file, with times or without: its name without, and its people."""
        found = list(zip(self.people, self.counts or [1] * len(self.people), strict=True))
        return dict(zip([*self.people, *(self.timed or [])], found * 2, strict=False))


PEOPLE, INDEX, NEW_TRIALS = Stored(list[Person]), Stored(Index), Stored(list[NewTrial])


def write_people(
    folder: Path,
    batches: Iterable[list[Person]],
    about: DatasetInfo,
    new_trials: Mapping[str, list[NewTrial]] | None = None,
) -> None:
    """One file for each fitting job, named by its contents, and their index. Times and new trials
    go into files of their own, so that they are no part of the fits that never use them."""

    def write(stored: Stored[Any], content: object) -> str:
        stored.write(folder / f"{(name := digest(to_json(content)))}.json", content)
        return name

    names, timed, new, sizes, counts = [], [], [], [], []
    for batch in batches:
        counts.append(len(batch))
        sizes += [(len(person.items), len(person.answers)) for person in batch]
        names.append(write(PEOPLE, [replace(person, rt=None) for person in batch]))
        if any(person.rt for person in batch):
            timed.append(write(PEOPLE, batch))
        if new_trials:
            (person,) = batch
            own = new_trials.get(person.participant)
            new.append(write(NEW_TRIALS, own) if own else "")
    trials, items = np.mean(sizes or [(0, 0)], axis=0).round().astype(int).tolist()
    index = Index(
        names, about.has_features, about.has_positions, timed or None, new or None, (trials, items)
    )
    several = counts if len(sizes) > len(names) else None
    INDEX.write(folder / "index.json", replace(index, counts=several))
