"""Load a model, built in or the user's own, and hold it to the interface."""

from contextlib import nullcontext
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from relatum.core.dependencies import ALL_READS
from relatum.core.errors import InputError, listing
from relatum.core.loaded import Loaded, OwnCode
from relatum.core.stored import Stored
from relatum.data import columns
from relatum.modelling.interface import Parameter, Task
from relatum.modelling.models import names
from relatum.modelling.models.ranges import with_range
from relatum.modelling.models.spec import ModelSpec, Ranges, Values
from relatum.modelling.models.watching import watched

T = TypeVar("T")
READS_CHOICES = {"choices", "__dict__"}  # of what a model was seen to read


class Model:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec, self.name, self.options, self.file = spec, spec.name, spec.options, spec.path
        self.own = self.file and OwnCode("model", self.name, self.file, spec.data, spec.code)
        self.loaded = self.own and Loaded(self.own)
        self.module = self.own.load() if self.own else import_module(str(spec.module))
        self._check_declarations()
        self.starts: int = getattr(self.module, "STARTS", 1)
        self.says_deterministic = getattr(self.module, "DETERMINISTIC", False) is True
        self.parameters: dict[str, Parameter] = self.module.PARAMETERS
        self.parameters = self.within(spec.ranges)
        self.data = self.own.listed_data(self.module) if self.own else []
        if spec.conda:
            self.data.append(Path(spec.conda).expanduser().absolute())
        self.reads_choices = False  # as far as it has been watched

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

    def predict(self, task: Task, values: Values, rng: np.random.Generator) -> np.ndarray:
        if self.file and not _is_regular(task):
            return self.predict_watched(task, values, rng)[0]
        return self._call("predict", (task.n_trials, task.n_options), task, values, rng)

    def predict_watched(
        self, task: Task, values: Values, rng: np.random.Generator
    ) -> tuple[np.ndarray, set[str]]:
        """Also what a user's model read of its task. The built-in ones read no choices."""
        seen, read = watched(task) if self.file else (task, set())
        probabilities = self._call("predict", (task.n_trials, task.n_options), seen, values, rng)
        self.reads_choices |= bool(read & READS_CHOICES)
        if "answers" in read and "feedback" not in read and not _is_regular(task):
            raise self.fault(
                "learns from `task.answers`, but in these data answers change, or feedback is "
                "absent or false. Let it learn from `task.feedback[trial]`, which is -1 for none"
            )
        if "rt" in read and not read >= vars(task).keys() and not self.mentions_times:
            raise self.fault("reads `task.rt` only in code elsewhere. Write `task.rt` in its file")
        return probabilities, read

    @cached_property
    def mentions_times(self) -> bool:
        return bool(self.file and names.mentions_times(self.file))

    def generalise(
        self,
        task: Task,
        values: Values,
        rng: np.random.Generator,
        features: np.ndarray,
        options: np.ndarray,
    ) -> np.ndarray:
        if not hasattr(self.module, "generalise"):
            return np.full(len(options), 1 / len(options))
        return self._call("generalise", (len(options),), task, values, rng, features, options)

    def store(self, stored: Stored[T], path: Path, content: T) -> None:
        """Keep a result of this model, if what was really loaded is what the result is named by."""
        used = [ALL_READS, *self.loaded.dependencies(self.data)] if self.loaded else []
        stored.write(path, content, used)

    def _call(
        self, function: str, shape: tuple[int, ...], task: Task, values: Values, *more: Any
    ) -> np.ndarray:
        """NaN passes, as a failed evaluation. Numbers that are no probabilities do not."""
        with self.own.blame(f"(in `{function}`, at {values})") if self.own else nullcontext():
            result = getattr(self.module, function)(task, dict(values), *more, **self.options)
            result = np.asarray(
                result.detach().cpu() if hasattr(result, "detach") else result, float
            )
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
        if not callable(getattr(self.module, "predict", None)):
            raise self.fault("must define `predict(task, parameters, rng)`")
        starts = getattr(self.module, "STARTS", 1)
        if not isinstance(starts, int) or starts < 1:
            raise self.fault(f"has STARTS = {starts!r}, which must be a whole number from 1")

    def fault(self, text: str) -> InputError:
        return InputError(f"The model `{self.name}` {text}.")


def _is_regular(task: Task) -> bool:
    """Whether each item's one answer is always shown."""
    return bool((task.feedback == task.answers[task.items]).all())


def _impossible(name: str, low: float, high: float) -> str:
    """What a built-in model's parameter must be, if this range is not."""
    if name in ("alpha", "rate") and not 0 <= low <= high <= 1:
        return "between 0 and 1"
    if name in ("temperature", "spread", "background") and low <= 0:
        return "above 0"
    return "at 0 or above" if low < 0 else ""
