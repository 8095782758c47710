"""One participant's learning trials as a fit needs them, and the files that hold people."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from relatum.alignment.interface import Task
from relatum.digests import digest
from relatum.stored import read_stored, write_stored

NO_ANSWER = -1


def unit_scale(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Scale each axis so that the reference spans [0, 1]. A constant axis becomes 0."""
    width = np.ptp(reference, axis=0)
    return (points - reference.min(axis=0)) / np.where(width > 0, width, np.inf)


@dataclass(frozen=True)
class Person:
    """Plain lists, in the data's own units."""

    participant: str
    features: list[list[float]]  # by item
    options: list[list[float]]
    answers: list[int]  # by item
    items: list[int]  # by trial, as are the next three
    blocks: list[int]
    is_choice: list[bool]
    choices: list[int]  # an option, or NO_ANSWER
    truth: dict[str, Any] = field(default_factory=dict)  # of a simulated person

    @cached_property
    def task(self) -> Task:
        features, options = np.array(self.features, float), np.array(self.options, float)
        arrays = [unit_scale(features, features), unit_scale(options, options)]
        arrays += [np.array(each) for each in (self.answers, self.items, self.is_choice)]
        for array in arrays:
            array.flags.writeable = False
        return Task(*arrays)

    def plain(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def performance(self, probabilities: np.ndarray) -> list[dict[str, float]]:
        """Expected accuracy and distance from the target, by block."""
        options, task = np.array(self.options), self.task
        right = task.answers[task.items]
        apart = np.linalg.norm(options[:, None] - options, axis=2)
        accuracy = probabilities[np.arange(task.n_trials), right]
        distance = (probabilities * apart[right]).sum(1)
        blocks = np.array(self.blocks)
        rows = []
        for block in np.unique(blocks[task.is_choice]).tolist():
            own = task.is_choice & (blocks == block)
            rows.append(
                {"block": block, "accuracy": accuracy[own].mean(), "distance": distance[own].mean()}
            )
        return rows


def write_people(folder: Path, batches: Iterable[list[Person]], has_features: bool) -> None:
    """One file for each fitting job, named by its contents, and their index."""
    names = []
    for batch in batches:
        content = [person.plain() for person in batch]
        names.append(digest(content))
        write_stored(folder / f"{names[-1]}.json", content)
    write_stored(folder / "index.json", {"people": names, "has_features": has_features})


def read_people(path: Path) -> list[Person]:
    return [Person(**values) for values in read_stored(path)]
