"""Compile a step model without running it, so before there are any data."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numba
import numpy as np

from relatum.core.errors import InputError
from relatum.core.records import Json, from_json
from relatum.modelling.interface import Task
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.steps.model import StepModel, one
from relatum.modelling.steps.trials import step_trials

EXAMPLES = {"i": 1.0, "f": 0.5, "t": "text"}  # of a column with whole numbers, fractions or text


class NeverRun(StepModel):
    """Its loop is compiled for the types of its arguments, and is not called."""

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        loop: Any = super()._compiled
        return lambda *arguments: loop and loop.compile(tuple(map(numba.typeof, arguments)))


def compile_model(spec: Json, kinds: str) -> None:
    """`kinds` has a key of `EXAMPLES` for each of the model's `COLUMNS`, in sorted order."""
    with suppress(InputError):  # the jobs that have the data explain a fault best
        model = Model(from_json(ModelSpec, spec))
        steps = NeverRun(model.module, model.parameters, model.fault, model.blame)
        examples = (np.array([EXAMPLES[kind]]) for kind in kinds)
        columns = dict(zip(sorted(set(steps.columns.values())), examples, strict=False))
        if len(columns) == len(steps.columns):
            first = np.zeros(1, int)
            task = Task(np.zeros((1, 1)), np.eye(2), first, first, first == 0, columns=columns)
            values = one({name: each.low for name, each in model.parameters.items()})
            steps.run(step_trials(task, steps.columns, unit_rewards=False), values, 1)
