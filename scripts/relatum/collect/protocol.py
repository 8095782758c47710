"""What a browser task gives this stage."""

import csv
import inspect
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from relatum.collect.records import Answers, Ended, Shown
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.records import Json
from relatum.data.reading import Reading


class Protocol(ABC):
    """All that decides what a participant is shown. It may not change once collection has begun.

    A task is a frozen dataclass of this kind, in a package that also holds:

    - `site.py`, whose `write_materials(folder, protocol, lists)` writes the site's pictures, and
      returns what its script is told, with the `lists`;
    - `web/task.ts`, which exports the `Task` of this stage's `web/src/study.ts`;
    - `texts/`, with the sample consent, instructions and debriefing;
    - `codebook.csv`, which adds to this stage's.

    Trial lists have numbers from 0, and take the cells in turn.
    """

    cells: tuple[dict[str, str], ...]  # the levels of the factors that vary between people
    full_turn: int  # lists after which all that is counterbalanced has come round
    displays: ClassVar[tuple[str, ...]]  # the parts of a trial whose durations are recorded
    option: ClassVar[str]  # what clicks.csv calls an option
    digests: ClassVar[dict[str, str]]  # those of the `values`, each with what a change means

    @property
    @abstractmethod
    def values(self) -> dict[str, Json]:
        """The protocol as every participant's first record holds it, with its `timings`."""

    @property
    @abstractmethod
    def trials(self) -> int:
        """How many trials a list has."""

    @property
    @abstractmethod
    def planned(self) -> tuple[int, int] | None:
        """The blocks, and the choices in the last, if all lists have the same."""

    @abstractmethod
    def allows(self, number: int, shown: Shown) -> bool:
        """Whether this list has the trial, and the trial allows the answer."""

    @abstractmethod
    def columns(self, number: int) -> dict[str, ArrayLike]:
        """A list as columns of the trial table, without the participant and the responses. None
        is an empty cell. Where options are names, they and the items are taken as they are."""

    @abstractmethod
    def places(self) -> np.ndarray:
        """A row for each option, with its `response_x` and `response_y`, or its name alone."""

    @abstractmethod
    def intended(self, shown: Shown) -> dict[str, int]:
        """The milliseconds of each display that has a fixed time on this trial."""

    @abstractmethod
    def numbers(self) -> dict[str, Json]:
        """What a text may name in braces."""

    @abstractmethod
    def description(self, people: str) -> str:
        """What these people did, for whoever gets the shared data."""

    def reward(self, number: int, trial: int, response: int | None) -> float | None:
        """What this answer pays, on a trial that is counted from 1."""
        return None

    def reading(self, given: Reading) -> Reading:
        """The data set's keys, with what the task itself settles."""
        return given.model_copy(update={"rt_unit": "ms"})

    def codebook(self) -> dict[str, dict[str, str]]:
        """By column, its `description` and `unit`."""
        files = (it / "codebook.csv" for it in (Path(__file__).parent, self.folder))
        tables = (csv.DictReader(it.read_text(encoding="utf-8").splitlines()) for it in files)
        return {row.pop("name"): row for table in tables for row in table}

    @property
    def id(self) -> str:
        return digest(self.values)

    @property
    def folder(self) -> Path:
        """The task's package."""
        return Path(inspect.getfile(type(self))).parent

    @property
    def site_module(self) -> str:
        """Loaded by name, since drawing needs libraries that Snakemake starts without."""
        return f"{type(self).__module__.rpartition('.')[0]}.site"

    def list_count(self, participants: int) -> int:
        """Half as many lists again as people, for those who arrive while others are at work."""
        return self.full_turn * -(-3 * participants // (2 * self.full_turn))

    def fits(self, number: int, record: Shown | Ended | Answers) -> bool:
        """Whether a record can have come from this list."""
        if isinstance(record, Answers):
            return True
        if not 1 <= record.trial <= self.trials:
            return False
        if isinstance(record, Ended):
            return record.durations.keys() <= set(self.displays)
        answer = number, record.trial, record.response
        return self.allows(number, record) and record.reward == self.reward(*answer)

    def changed(self, name: str, before: dict[str, Json], people: int) -> InputError:
        """The refusal of this protocol, where people have taken another."""
        then, now = _flat(before), _flat(self.values)
        differing = [key for key in now if then.get(key) != now[key]]
        causes = "; ".join(
            f"`{key}` was {then.get(key)}, and is now {now[key]}"
            for key in differing
            if key not in self.digests
        )
        causes = causes or next((self.digests[key] for key in differing), "it is another task")
        return InputError(
            f"The experiment of {name} has changed since collection began: {causes}. People who "
            f"took the earlier one: {people:,}. Their data are untouched. Put the config back, and "
            "give the new design a data set of its own, with another name. If they were only a "
            f"pilot: relatum people {name} --discard"
        )


def _flat(values: dict[str, Json]) -> dict[str, Json]:
    flat: dict[str, Json] = {}
    for key, value in values.items():
        is_nested = isinstance(value, dict)
        flat |= {f"{key}.{name}": it for name, it in value.items()} if is_nested else {key: value}
    return flat
