"""The models that a config can name, built in or the user's own, and what rules know of them."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from relatum.core.own_code import assigned, names_used
from relatum.core.recipes import Modules
from relatum.core.schema import Section, as_list, shorthand
from relatum.modelling.models.spec import ModelSpec, Ranges
from relatum.modelling.person import View

STEP_WORDS = {"reward": "rewards", "answer": "feedback"}
STEP_SECONDS = 5e-8  # of the delta rule on one trial


class CustomModel(Section):
    """A model of the user's own."""

    file: str
    """The Python file that defines the model."""
    conda: str | None = None
    """A conda environment file for its jobs under `--sdm conda`. It needs numpy and scipy,
    and for a step model numba."""
    options: dict[str, Any] = Field({})
    """Keyword arguments for its `predict` and `generalise`."""
    data: Annotated[list[str], BeforeValidator(as_list)] = Field([])
    """Files or folders to watch, beside those that it is seen to read and its `DATA_FILES`."""

    _from_file_alone = shorthand("file")

    def spec(self, name: str, ranges: Ranges) -> ModelSpec:
        """What a job needs to load it."""
        return ModelSpec(name, None, self.file, self.options, ranges, self.data, conda=self.conda)


@dataclass(frozen=True)
class Entry:
    """A model by name: where its code is, what it needs of the data, and roughly what it costs."""

    name: str
    module: str | None = None
    custom: CustomModel | None = None
    engines: str = ""  # for a network, the package that has its engines
    needs: tuple[str, ...] = ()  # of `person.LACKING`
    typical: Ranges = field(default_factory=dict)  # to simulate from, if not its whole ranges
    trial_seconds: float = 0.0  # in one evaluation, on the reference machine
    trial_seconds_per_item: float = 0.0
    n_parameters: int = 2  # of a built-in step model
    needs_order: bool = False  # it treats the options by their numbers, or shows values by those
    meaning: str = ""  # of a built-in model, for the report

    @property
    def network(self) -> bool:
        return bool(self.engines)

    @cached_property
    def in_steps(self) -> bool:
        """Whether it is a step model."""
        return self.spec().is_step_model() if self.custom else not self.network

    @cached_property
    def is_timed(self) -> bool:
        """Whether its time can be foretold, as that of a user's plain Python cannot."""
        if not (path := self.spec().path):
            return True
        return self.in_steps and bool(getattr(assigned(path, "COMPILE"), "value", True))

    @cached_property
    def _k(self) -> int:
        if not (path := self.spec().path):
            return self.n_parameters
        declared = assigned(path, "PARAMETERS")
        return len(declared.keys) if isinstance(declared, ast.Dict) else 5

    def spec(self, ranges: Ranges | None = None) -> ModelSpec:
        """What a job needs to load it."""
        if self.custom:
            return self.custom.spec(self.name, ranges or {})
        return ModelSpec(self.name, self.module, ranges=ranges or {})

    def reads(self) -> tuple[View, list[str]]:
        """Its view of a person, and what it needs of the data. A user's source shows both."""
        spec = self.spec()
        named = spec.attributes()
        view: View = ["rewards", "reward_range"] if "rewards" in self.needs else []
        view += ["option_order"] if self.needs_order else []
        if self.custom and self.in_steps:  # which is handed rewards, wherever its code reads them
            view = ["rewards", "option_order"]
            if spec.path and {"UNIT_REWARDS", ".UNIT_REWARDS", ".*"} & names_used(spec.path):
                view.append("reward_range")
            named = {new for old, new in STEP_WORDS.items() if old in named}
            named |= {
                it for each in spec.built_on() if each in BUILT_IN for it in BUILT_IN[each].needs
            }
        view += [it for it in ("factors", "rewards", "rt") if it in named - {*view}]
        view += [f"column {it}" for it in spec.columns()]
        teachers = {"feedback": {"feedback", "answers"} & named, "rewards": {"rewards"} & named}
        taught_by = [name for name, used in teachers.items() if used]
        return view, taught_by if len(taught_by) == 1 else list(self.needs)

    def recipe(self, engine: str) -> tuple[str, Modules]:
        """The name and the modules of a built-in model's recipe."""
        module = str(self.module)
        if self.network:
            return f"model.{self.name}.{engine}", (module, *self.batch_recipe(engine)[1])
        return f"model.{self.name}", (module,)

    def batch_recipe(self, engine: str) -> tuple[str, Modules]:
        """The same for the code that runs many learners of a network at once."""
        modules = (f"{self.engines}.{it}" for it in ("batches", f"{engine}_engine"))
        return f"batches.{engine}", tuple(modules)

    def run_seconds(self, engine: str, trials: int, items: int) -> float:
        """The time of one run. A single run on torch is no faster on a GPU."""
        slowdown = 800 if self.network and engine == "torch" else 1
        return slowdown * trials * (self.trial_seconds + items * self.trial_seconds_per_item)

    @property
    def start_seconds(self) -> float:
        """The time to start a job: Python and its libraries, and for a user's model a compile."""
        return 3 if self.custom and self.in_steps else 0.9

    def fit_seconds(self, evaluations: int, engine: str, trials: int, items: int) -> float:
        """The time of one person's fit."""
        run = self.run_seconds(engine, trials, items)
        if self.in_steps and self.is_timed:  # whose search grows steeply with its parameters
            return 0.005 + 30 * self._k**3 * (2e-5 + run)
        return evaluations * (0.001 + 0.4 * run)  # TPE, and several runs at once

    def evidence_seconds(self, draws: int, engine: str, trials: int, items: int) -> float:
        """The time of one person's evidence."""
        if not self.is_timed:
            return draws * trials * 1e-5
        if self.in_steps:
            return 0.005 + (draws if self._k else 1) * self.run_seconds(engine, trials, items)
        slowdown = 13 if engine == "torch" else 0.16
        return draws * self.run_seconds("compiled", trials, items) * slowdown


def _built_in(name: str, **traits: Any) -> Entry:
    traits = {"trial_seconds": STEP_SECONDS} | COSTS.get(name, {}) | traits
    return Entry(name, f"{__package__}.built_in.{name}", **traits)


# Attentive learners at moderate rates. These illustrate the workflow; no data were fitted.
ROTE = {"rate": (0.15, 0.5), "alpha": (0.85, 1.0)}
SHARP = {
    "decay": (0.005, 0.05),
    "sensitivity": (4, 16),
    "spread": (0.05, 0.2),
    "background": (0.5, 2),
}
COSTS: dict[str, dict[str, float]] = {  # where they are far from the delta rule's
    "exemplar": {"n_parameters": 4, "trial_seconds_per_item": 3e-8},
    "alcove": {"n_parameters": 4, "trial_seconds_per_item": 2e-7},
    "bias": {"n_parameters": 1},
    "win_stay": {"n_parameters": 1},
    "delta_two_rates": {"n_parameters": 3},
    "delta_sticky": {"n_parameters": 4},
    "rlwm": {"n_parameters": 7, "trial_seconds": 1e-7},
    "wm_habit": {"n_parameters": 7, "trial_seconds": 1e-7},
}
FROM_REWARDS = {
    "win_stay": "Repeats a choice that paid, and leaves one that did not",
    "delta": "Learns each option's value from its prediction errors",
    "delta_two_rates": "The delta rule, with one rate for good surprises and one for bad",
    "delta_sticky": "The delta rule, with a tendency to repeat recent choices",
    "rlwm": "The delta rule mixed with a working memory of limited capacity",
    "wm_habit": "A working memory of limited capacity mixed with habits that ignore reward",
}
BUILT_IN = {
    each.name: each
    for each in (
        _built_in("random", n_parameters=0, meaning="Guessing"),
        _built_in(
            "memory",
            needs=("feedback",),
            typical=ROTE,
            meaning="Rote memory with no network: it recalls an item's option, or else guesses",
        ),
        _built_in(
            "exemplar",
            needs=("feedback",),
            typical=SHARP,
            meaning="Fading memories of past trials, which vote by their likeness to the item",
        ),
        _built_in(
            "elimination",
            needs=("feedback",),
            typical=ROTE,
            meaning="Rote memory that guesses only among the options it does not know to be taken",
        ),
        _built_in(
            "alcove",
            needs=("feedback", "features"),
            meaning="Exemplars with attention to features, both learnt from errors",
        ),
        _built_in("bias", needs_order=True, meaning="A fixed preference for the first option"),
        *(
            _built_in(name, needs=("rewards", "choices"), needs_order=True, meaning=meaning)
            for name, meaning in FROM_REWARDS.items()
        ),
    )
}


def registry(
    custom_models: Mapping[str, CustomModel], built_in: Mapping[str, Entry] = BUILT_IN
) -> dict[str, Entry]:
    """Every model by name. One of the user's own stands in the place of its namesake."""
    own = {name.lower() for name in custom_models}
    return {name: each for name, each in built_in.items() if name not in own} | {
        name: Entry(name, custom=each, trial_seconds=2 * STEP_SECONDS)
        for name, each in custom_models.items()
    }
