"""Load a model, built in or the user's own, and hold it to the interface."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from relatum.core.dependencies import ALL_READS
from relatum.core.errors import InputError, listing
from relatum.core.loaded import Loaded, OwnCode
from relatum.core.stored import Stored
from relatum.data import columns
from relatum.modelling.interface import Parameter, Task
from relatum.modelling.models.ranges import with_range
from relatum.modelling.models.spec import ON_REQUEST, ModelSpec, Ranges, Values
from relatum.modelling.steps.model import StepModel, one

T = TypeVar("T")
FROM_CHOICES = {"choices", "rewards"}  # the parts of a task that depend on what was chosen


class Model:
    """A model that has been imported and checked."""

    def __init__(self, spec: ModelSpec, live: OwnCode | None = None) -> None:
        """`live` loads a user's model whose results are not stored, as in a notebook."""
        self.spec, self.name, self.options, self.file = spec, spec.name, spec.options, spec.path
        stored = self.file and OwnCode("model", self.name, self.file, spec.data, spec.code)
        self.own, self.file = live or stored, live.file if live else self.file
        self.loaded = Loaded(stored) if stored and not live else None
        self.module = self.own.load() if self.own else import_module(str(spec.module))
        self._check_declarations()
        self.starts: int = getattr(self.module, "STARTS", 1)
        # The module that runs many learners of a built-in network at once.
        self.batches: str = "" if self.own else getattr(self.module, "BATCHES", "")
        self.says_deterministic = getattr(self.module, "DETERMINISTIC", False) is True
        self.parameters: dict[str, Parameter] = self.module.PARAMETERS
        self.parameters = self.within(spec.ranges)
        self.data = self.own.listed_data(self.module) if self.own else []
        if spec.conda:
            self.data.append(Path(spec.conda).expanduser().absolute())
        self.reads_choices = False  # as far as it has been watched
        self.attributes = spec.attributes()
        self.steps: StepModel | None = None
        if not hasattr(self.module, "predict"):
            self.steps = StepModel(self.module, self.parameters, self.fault, self.blame)
        self._episodes: tuple[Task | None, list[Task]] = None, []  # of the latest task

    @property
    def k(self) -> int:
        return sum(each.low < each.high for each in self.parameters.values())

    def within(self, ranges: Ranges) -> dict[str, Parameter]:
        """The parameters, with some of their ranges replaced."""
        changed = dict(self.parameters)
        for name, (low, high, *scale) in ranges.items():
            if name not in changed:
                raise self.fault(f"has no parameter `{name}`; it has {listing(changed) or 'none'}")
            try:
                changed[name] = with_range(changed[name], low, high, *scale)
            except ValueError as error:
                raise self.fault(f"cannot take the config's `{name}`: {error}") from None
            if not self.file and (problem := _impossible(name, low, high)):
                raise self.fault(f"needs `{name}` {problem}, not from {low:g} to {high:g}")
        return changed

    def blame(self, doing: str) -> AbstractContextManager[None]:
        """Inside it, an exception in the user's file becomes a message with its line."""
        return self.own.blame(doing) if self.own else nullcontext()

    def episodes(self, task: Task) -> list[Task]:
        """The trials of each fresh learner. A model that reads the resets is given all at once."""
        if "resets" in self.attributes or not task.resets[1:].any():
            return [task]
        if self._episodes[0] is not task:
            ends = pairwise([*np.flatnonzero(task.resets), task.n_trials])
            self._episodes = task, [_part(task, slice(*each)) for each in ends]
        return self._episodes[1]

    def predict(self, task: Task, values: Values, rng: np.random.Generator) -> np.ndarray:
        """The probability of each option on each trial."""
        if steps := self.steps:
            return steps.run(steps.trials(task), one(values), 1, keep=True).probabilities[0]
        if self.file and not _is_regular(task):
            return self.predict_watched(task, values, rng)[0]
        return self._predict(self.episodes(task), values, rng)

    def _predict(self, tasks: list[Task], values: Values, rng: np.random.Generator) -> np.ndarray:
        found = [
            self._call("predict", (it.n_trials, it.n_options), it, values, rng) for it in tasks
        ]
        return np.concatenate(found)

    def predict_watched(
        self, task: Task, values: Values, rng: np.random.Generator
    ) -> tuple[np.ndarray, set[str]]:
        """The probabilities, and the parts of its task that a user's model read for them. The
        built-in ones read no choices."""
        read: set[str] = set()
        tasks = [_watched(it, read) if self.file else it for it in self.episodes(task)]
        probabilities = self._predict(tasks, values, rng)
        if "__dict__" in read:
            read |= FROM_CHOICES
        self.reads_choices |= bool(read & FROM_CHOICES)
        if "answers" in read and "feedback" not in read and not _is_regular(task):
            raise self.fault(
                "learns from `task.answers`, but in these data answers change, or feedback is "
                "absent or false. Let it learn from `task.feedback[trial]`, which is -1 for none"
            )
        copied = "__dict__" in read or read >= vars(task).keys()
        for name in (*ON_REQUEST, "resets"):
            if name in read and name not in self.attributes and not copied:
                raise self.fault(
                    f"reads `task.{name}` only in code elsewhere. Write `task.{name}` in its file"
                )
        return probabilities, read

    def generalise(
        self,
        task: Task,
        values: Values,
        rng: np.random.Generator,
        features: np.ndarray,
        options: np.ndarray,
    ) -> np.ndarray:
        """The probability of each of these options for a new item, after all learning."""
        if not hasattr(self.module, "generalise"):
            return np.full(len(options), 1 / len(options))
        if steps := self.steps:
            state = steps.run(steps.trials(task), one(values), 1).state
            with self.blame("(in `generalise`)"):
                found = self.module.generalise(state, SimpleNamespace(**values), features, options)
            return self._checked(np.asarray(found, float), "generalise", (len(options),), values)
        last = self.episodes(task)[-1]
        return self._call("generalise", (len(options),), last, values, rng, features, options)

    def store(self, stored: Stored[T], path: Path, content: T) -> None:
        """Keep a result of this model, if what was really loaded is what the result is named by."""
        used = [ALL_READS, *self.loaded.dependencies(self.data)] if self.loaded else []
        stored.write(path, content, used)

    def _call(
        self, function: str, shape: tuple[int, ...], task: Task, values: Values, *more: Any
    ) -> np.ndarray:
        """NaN passes, as a failed evaluation. Numbers that are no probabilities do not."""
        with self.blame(f"(in `{function}`, at {values})"):
            result = getattr(self.module, function)(task, dict(values), *more, **self.options)
            result = np.asarray(
                result.detach().cpu() if hasattr(result, "detach") else result, float
            )
        return self._checked(result, function, shape, values)

    def _checked(
        self, result: np.ndarray, function: str, shape: tuple[int, ...], values: Values
    ) -> np.ndarray:
        if result.shape != shape:
            raise self.fault(f"gave shape {result.shape} from `{function}`; it must give {shape}")
        if not np.isfinite(result).all():
            return np.full(shape, np.nan)
        if (result < 0).any():
            raise self.fault(f"gave a negative probability, {result.min():.3g}, at {values}")
        sums = np.ravel(result.sum(-1))
        if abs((worst := sums[np.abs(sums - 1).argmax()]) - 1) > 1e-4:
            raise self.fault(f"gave probabilities that sum to {worst:.6g}, not 1, at {values}")
        return result

    def _check_declarations(self) -> None:
        declared = getattr(self.module, "PARAMETERS", None)
        if not isinstance(declared, dict) or not all(
            isinstance(name, str) and isinstance(each, Parameter) for name, each in declared.items()
        ):
            raise self.fault("must define PARAMETERS, a dict of `Parameter` by name")
        if taken := [name for name in declared if name in columns.KNOWN + columns.RESULTS]:
            raise self.fault(f"names a parameter `{taken[0]}`, which is a column of the results")
        if not any(callable(getattr(self.module, name, None)) for name in ("choose", "predict")):
            raise self.fault(
                "must define `start`, `choose` and `learn`, or `predict(task, parameters, rng)`"
            )
        starts = getattr(self.module, "STARTS", 1)
        if not isinstance(starts, int) or starts < 1:
            raise self.fault(f"has STARTS = {starts!r}, which must be a whole number from 1")

    def fault(self, text: str) -> InputError:
        """An error whose sentence begins with this model's name."""
        return InputError(f"The model `{self.name}` {text}.")


def _is_regular(task: Task) -> bool:
    """Whether each item's one answer is always shown."""
    return bool(((task.feedback == task.answers[task.items]) & (task.feedback >= 0)).all())


def _part(task: Task, trials: slice) -> Task:
    """Some trials as a task of their own, with their items numbered from 0."""
    shown, items = np.unique(task.items[trials], return_inverse=True)
    arrays = {"items": items, "features": task.features[shown], "answers": task.answers[shown]}
    for each in arrays.values():
        each.flags.writeable = False
    for name in vars(task).keys() - {*arrays, "options", "factors", "columns"}:
        arrays[name] = getattr(task, name)[trials]
    factors, further = (
        {name: each[trials] for name, each in it.items()} for it in (task.factors, task.columns)
    )
    return replace(task, **arrays, factors=factors, columns=further)


def _watched(task: Task, read: set[str]) -> Task:
    """The same task. `read` gains the name of whatever is read from it."""

    class Watched(Task):
        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    copy = object.__new__(Watched)
    object.__setattr__(copy, "__dict__", vars(task))
    return copy


def _impossible(name: str, low: float, high: float) -> str:
    """What a built-in model's parameter must be, if this range is not."""
    if name in ("alpha", "rate") and not 0 <= low <= high <= 1:
        return "between 0 and 1"
    if name in ("temperature", "spread", "background") and low <= 0:
        return "above 0"
    return "at 0 or above" if low < 0 and name != "stickiness" else ""
