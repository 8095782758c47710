"""A step model's likelihood, probabilities, simulated choices and latent values."""

import inspect
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from relatum.core.errors import InputError, listing
from relatum.modelling.interface import Parameter, Task
from relatum.modelling.models.ranges import is_whole
from relatum.modelling.person import Person
from relatum.modelling.steps import loop
from relatum.modelling.steps.trials import StepTrials, records, step_trials

Draws = dict[str, np.ndarray]  # by parameter, a value for each draw
ARGUMENTS = {
    "start": "p, n_items, n_options",
    "choose": "state, p, trial",
    "learn": "state, p, trial, outcome",
    "observe": "state, p, trial, outcome",
    "latents": "state, p, trial, outcome",
}
GIVE_AWAY = ("response", "choice", "reward", "correct", "feedback")  # as COLUMNS
UNCOMPILED = "Add the line `COMPILE = False` to run it as plain Python, with `print` or a debugger"


class Ran(NamedTuple):
    """What the loop gave, by draw, with options under the person's own numbers."""

    logs: np.ndarray
    probabilities: np.ndarray
    choices: np.ndarray
    state: Any  # of the last


def _nothing(state: Any, p: Any, trial: Any, outcome: Any) -> None:
    """For a model with no `observe`."""


class _Record(SimpleNamespace):
    """`p`, `trial` or `outcome` in plain Python."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no `.{name}` here, only {listing(vars(self), 12)}")


class _Absent:
    """The -1 of an absent `answer` or `choice`, which as an index would mean the last option."""

    def __index__(self) -> int:
        raise IndexError("this trial has no such option, so its number is -1. Test for that first")

    __int__ = __index__

    def __eq__(self, other: object) -> bool:
        return other == -1

    def __lt__(self, other: float) -> bool:
        return other > -1

    def __le__(self, other: float) -> bool:
        return other >= -1

    def __gt__(self, other: float) -> bool:
        return other < -1

    def __ge__(self, other: float) -> bool:
        return other <= -1

    def __repr__(self) -> str:
        return "-1"


class StepModel:
    """`source` has the model's functions. `fault` words an error, and `blame` finds its line."""

    def __init__(
        self,
        source: Any,
        parameters: dict[str, Parameter],
        fault: Callable[[str], InputError],
        blame: Callable[[str], AbstractContextManager[None]],
    ) -> None:
        self.source, self.parameters, self.fault, self.blame = source, parameters, fault, blame
        self.columns = {re.sub(r"\W", "_", it): it for it in getattr(source, "COLUMNS", [])}
        self._check_declarations()
        self.functions = {
            **{name: getattr(source, name) for name in ("start", "choose", "learn")},
            "observe": getattr(source, "observe", _nothing),
            "START_TAKES_COORDINATES": len(inspect.signature(source.start).parameters) == 5,
        }
        self._latest: tuple[object, StepTrials] | None = None
        self._tried: set[int] = set()  # the kinds of trial that it has been through uncompiled
        self._types = {name: int if is_whole(it) else float for name, it in parameters.items()}

    def _check_declarations(self) -> None:
        for name, arguments in ARGUMENTS.items():
            function = getattr(
                self.source, name, _nothing if name in ("observe", "latents") else None
            )
            counts = (3, 5) if name == "start" else (arguments.count(",") + 1,)
            if not callable(function) or len(inspect.signature(function).parameters) not in counts:
                raise self.fault(f"must define `{name}({arguments})`")
        if odd := [name for name in self.parameters if not name.isidentifier()]:
            raise self.fault(f"names a parameter {odd[0]!r}, which cannot follow `p.`")
        if told := [name for name in self.columns if name.casefold() in GIVE_AWAY]:
            raise self.fault(f"lists `{told[0]}` in COLUMNS, which `choose` may not see")

    def _bound(self, **others: Any) -> FunctionType:
        """A copy of the loop, with this model's functions."""
        return FunctionType(loop.run.__code__, vars(loop) | self.functions | others)

    @cached_property
    def _compiled(self) -> Callable[..., Any] | None:
        if not getattr(self.source, "COMPILE", True):
            return None
        from relatum.modelling.steps import compiling  # an uncompiled model needs no numba

        return compiling.compiled_loop(self.functions, self._bound())

    def trials(self, given: Person | Task) -> StepTrials:
        """Those of a person, once the model has been through such trials uncompiled."""
        if not self._latest or self._latest[0] is not given:
            person, task = (given, given.task) if isinstance(given, Person) else (None, given)
            if not task.is_choice.all() and not hasattr(self.source, "observe"):
                raise self.fault(
                    "has no `observe`, and these data have study trials. Define "
                    f"`observe({ARGUMENTS['observe']})` for what is learnt without a choice"
                )
            unit_rewards = getattr(self.source, "UNIT_REWARDS", False)
            found = step_trials(task, self.columns, unit_rewards, person)
            if not found.kinds() <= self._tried:
                self._try_out(found)
                self._tried |= found.kinds()
            self._latest = given, found
        return self._latest[1]

    def _try_out(self, trials: StepTrials) -> None:
        """Plain Python names the line of a slip, and sees a -1 that is used as an index."""
        middle = {
            name: np.array([it.low if it.step else it.low + (it.high - it.low) / 3])
            for name, it in self.parameters.items()
        }
        first, second = (self.run(trials, middle, 1, keep=True, watch=self._checked) for _ in "12")
        if not np.array_equal(first.probabilities, second.probabilities):
            raise self.fault(
                "chooses differently each time. A step model draws no random numbers: let `choose` "
                "give probabilities, or write the model with `predict`"
            )
        state = first.state if isinstance(first.state, tuple) else (first.state,)
        if not all(isinstance(each, np.ndarray) for each in state):
            raise self.fault("must return an array, or a tuple of arrays, from `start`")

    def _checked(self, **more: Any) -> FunctionType:
        """The loop in plain Python, with messages that name the trial."""

        def choose(state: Any, p: Any, trial: Any) -> Any:
            given = self.source.choose(state, p, trial)
            found, wanted = np.asarray(given, float), (len(self._places),)
            if found.shape != wanted:
                problem = f"has the shape {found.shape}, and there are {wanted[0]} options"
            elif np.isnan(found).any():
                problem = (
                    "has NaN. `outcome.reward` is NaN on a trial with no reward, and `softmax` "
                    "spares you an overflow"
                )
            elif found.min() < -loop.TOLERANCE:
                problem = f"has a negative probability, {found.min():.3g}"
            elif not abs(found.sum() - 1) <= loop.TOLERANCE:
                problem = f"sums to {found.sum():.7g}, not 1"
            else:
                return given
            where = f"on trial {self._progress[1] + 1}, at {vars(p)}"
            raise self.fault(f"gives no probabilities {where}: what `choose` returns {problem}")

        return self._bound(choose=choose, **more)

    def run(
        self,
        trials: StepTrials,
        draws: Draws,
        count: int,
        keep: bool = False,
        cut: int = 0,
        uniforms: np.ndarray | None = None,
        payoffs: np.ndarray | None = None,
        watch: Callable[[], FunctionType] | None = None,
        cells: np.ndarray | None = None,
    ) -> Ran:
        """Take `count` learners through the trials, and `keep` their probabilities or not.

        With `uniforms` by draw and trial they make their own choices, which pay the `payoffs`.
        `watch` gives a loop to run in place of the compiled one. With `cells`, a number for each
        trial, the `draws` are by learner and then by cell.
        """
        size, order = (len(trials.trials), len(trials.order)), trials.order
        cells = np.zeros(size[0], int) if cells is None else cells
        columns = {name: draws[name].astype(it) for name, it in self._types.items()}
        values = records(columns, count * (cells.max() + 1))
        if uniforms is None:
            uniforms, payoffs = np.empty((0, 0)), np.empty((0, 0, 0))
        else:
            uniforms = np.where(trials.is_choice, uniforms, np.nan)
            payoffs = np.full((count, *size), np.nan) if payoffs is None else payoffs[..., order]
            payoffs = np.ascontiguousarray(trials.scaled(payoffs))
        logs, choices = np.zeros((count, 2)), np.full(uniforms.shape, -1)
        probabilities = np.empty((count if keep else 0, *size))
        self._places, self._progress = trials.places, np.zeros(2, int)
        shared = [cells, trials.episodes, trials.features, trials.places, trials.offered, uniforms]
        arguments = (*shared, payoffs, cut, logs, probabilities, choices, self._progress)
        if watch or not self._compiled:
            state = self._in_python((watch or self._checked)(), values, trials, arguments)
        else:
            try:
                state = self._compiled(values, trials.trials, trials.outcomes.copy(), *arguments)
            except Exception as error:
                raise self._explained(error, values, trials, arguments) from None
        if keep:
            probabilities = probabilities[..., order.argsort()]
        if choices.size:
            choices = np.append(order, -1)[choices]
        return Ran(logs, probabilities, choices, state)

    def _in_python(
        self, function: FunctionType, values: np.ndarray, trials: StepTrials, arguments: Any
    ) -> Any:
        def objects(table: np.ndarray) -> list[_Record]:
            rows = (zip(table.dtype.names or (), row, strict=True) for row in table.tolist())
            return [_Record(**dict(row)) for row in rows]

        outcomes = objects(trials.outcomes)
        for each in outcomes:
            each.choice, each.answer = (
                it if it >= 0 else _Absent() for it in (each.choice, each.answer)
            )
        with self.blame(""), np.errstate(all="ignore"):
            return function(objects(values), objects(trials.trials), outcomes, *arguments)

    def _explained(
        self, error: Exception, values: np.ndarray, trials: StepTrials, arguments: Any
    ) -> InputError:
        """Compiled code names no line, so the draw that failed runs again in plain Python."""
        from relatum.modelling.steps import compiling

        if compiling.is_refusal(error):
            return self.fault(f"cannot be compiled{compiling.explain(error)}.\n{UNCOMPILED}")
        draw, trial = self._progress.tolist()
        *shared, uniforms, payoffs, cut, logs, probabilities, choices, progress = arguments
        own = [each[draw : draw + 1] for each in (uniforms, payoffs, logs, probabilities, choices)]
        again = (*shared, *own[:2], cut, *own[2:], progress)
        self._in_python(self._checked(), np.split(values, len(logs))[draw], trials, again)
        return self.fault(f"failed on trial {trial + 1}: {error}.\n{UNCOMPILED}")

    def latents(self, person: Person, values: dict[str, float]) -> dict[str, np.ndarray]:
        """By trial, what the model's `latents` shows before it learns from that trial. An array
        gives a column for each of its entries, as `value_0` and `value_1`."""
        rows: list[dict[str, float]] = []

        def after_showing(then: Callable[..., None]) -> Callable[..., None]:
            def step(*given: Any) -> None:
                shown = self.source.latents(*given) if given[3].choice >= 0 else {}
                if not isinstance(shown, dict):
                    raise self.fault("must return a dict of numbers or arrays from `latents`")
                rows.append(
                    {
                        "_".join([name, *map(str, place)]): float(number)
                        for name, value in shown.items()
                        for place, number in np.ndenumerate(value)
                    }
                )
                then(*given)

            return step

        if hasattr(self.source, "latents"):
            steps = {it: after_showing(self.functions[it]) for it in ("learn", "observe")}
            self.run(self.trials(person), one(values), 1, watch=lambda: self._checked(**steps))
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}


def one(values: dict[str, float]) -> Draws:
    """A single draw."""
    return {name: np.array([value]) for name, value in values.items()}
