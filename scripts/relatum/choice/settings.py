"""The keys of a choice task, under `collect`."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from relatum.collect.settings import Collect
from relatum.core.errors import listing
from relatum.core.schema import Distinct, Section, as_list
from relatum.data.reading import Factors

KEY_NAMES = ("space", "enter", "arrowleft", "arrowright", "arrowup", "arrowdown")
Feedback = Literal["answer", "verdict", "none"]


def _key(given: str) -> str:
    key = "space" if given == " " else given.lower()
    key = f"arrow{key}" if f"arrow{key}" in KEY_NAMES else key
    if len(key) != 1 and key not in KEY_NAMES:
        raise ValueError(f"{given!r} is no key. Give one character, or {listing(KEY_NAMES)}")
    return key


def _shuffled(given: Any) -> Any:
    if isinstance(given, bool):
        return ["trials", "options"] if given else []
    return [] if given == "none" else as_list(given)


def _milliseconds(time: int) -> int:
    if 0 < time < 17:
        raise ValueError(f"is in milliseconds, so {time} s is {1000 * time}")
    return time


Shuffled = Annotated[
    list[Literal["trials", "blocks", "options", "sides"]], BeforeValidator(_shuffled), Distinct
]
Keys = Annotated[list[Annotated[str, AfterValidator(_key)]], Distinct, Field(min_length=2)]
Time = Annotated[int, Field(ge=0, le=600_000), AfterValidator(_milliseconds)]


class ChoiceTimings(Section):
    """How long each display lasts."""

    gap: Time = 500
    """Milliseconds for which a cross shows before each trial."""
    study: Annotated[Time, Field(gt=0)] = 3000
    """Milliseconds for which a study trial shows."""
    feedback: Annotated[Time, Field(gt=0)] = 1500
    """Milliseconds for which feedback shows."""


class TaskKeys(Section):
    """The keys that decide what a participant is shown."""

    task: str
    """A CSV or xlsx table with a row for each trial. Its pictures' paths start at its folder."""
    conditions: Factors = Field([])
    """Up to three columns of the table that vary between people. Each person gets the rows of one
    level, and those where the column is empty."""
    shuffle: Shuffled | None = None
    """Any of `trials` (within a block's rows of one kind), `blocks`, `options` (on every trial) and
    `sides` (the options, once for each person). Default: `trials`, unless an item's outcome changes
    within a block, and `options`, unless each block keeps to one list of them."""
    keys: Keys | None = None
    """The keys that choose the options, from left to right, such as `[f, j]`. Default: buttons."""
    deadline: Annotated[Time, Field(gt=0)] | None = None
    """Milliseconds in which to answer. A missed answer counts as wrong, and has no reward."""
    feedback: Feedback | None = None
    """`answer` shows the right option. `verdict` says only right or wrong, which models take as a
    reward of 1 or 0. Default: the reward where a row has rewards, and otherwise `answer`."""
    timings: ChoiceTimings = ChoiceTimings()
    """How long the displays that need no answer last."""

    @model_validator(mode="after")
    def _check_shuffle(self) -> Self:
        if {"options", "sides"} <= set(self.shuffle or ()):
            raise ValueError("`shuffle` may have `options` or `sides`, not both")
        return self


class ChoiceCollect(Collect, TaskKeys):
    """The `collect` source of a data set at the top level: a choice task from a table."""

    def task_keys(self) -> TaskKeys:
        return TaskKeys(**{key: getattr(self, key) for key in TaskKeys.model_fields})
