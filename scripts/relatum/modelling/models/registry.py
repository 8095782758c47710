"""Every model that a config can name, built in or the user's own, and what rules know of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from relatum.core.recipes import Modules
from relatum.core.schema import Section, as_list, shorthand
from relatum.modelling.models.spec import NETWORKS, ModelSpec, Ranges, built_in_module

ENGINES = {name: f"{NETWORKS}.{name}_engine" for name in ("compiled", "torch")}

BATCH_ENGINES = {name: f"{NETWORKS}.batches.{name}_engine" for name in ENGINES}


class CustomModel(Section):
    file: str
    """The Python file that defines the model."""
    conda: str | None = None
    """A conda environment file for its jobs under `--sdm conda`. It needs numpy and hyperopt."""
    options: dict[str, Any] = Field({})
    """Keyword arguments for its `predict` and `generalise`."""
    data: Annotated[list[str], BeforeValidator(as_list)] = Field([])
    """Files or folders to watch, beside those that it is seen to read and its `DATA_FILES`."""

    _from_file_alone = shorthand("file")


@dataclass(frozen=True)
class Entry:
    name: str
    custom: CustomModel | None = None
    network: bool = False  # it runs on an engine, and needs the items' features
    spatial: bool = False  # it needs the options' positions
    typical: Ranges = field(default_factory=dict)  # to simulate from, if not its whole ranges
    trial_seconds: float = 0.0  # in one evaluation, on the reference machine
    trial_seconds_per_item: float = 0.0
    searched: bool = True

    def spec(self, ranges: Ranges | None = None) -> ModelSpec:
        if own := self.custom:
            given = own.file, own.options, ranges or {}, own.data
            return ModelSpec(self.name, None, *given, conda=own.conda)
        return ModelSpec(self.name, built_in_module(self.name), ranges=ranges or {})

    def recipe(self, engine: str) -> tuple[str, Modules]:
        """A built-in model's, by name and modules."""
        module = str(self.spec().module)
        if self.network:
            return f"model.{self.name}.{engine}", (module, ENGINES[engine])
        return f"model.{self.name}", (module,)

    def run_seconds(self, engine: str, trials: int, items: int) -> float:
        """These costs are rough, and leave out the start of a job. A single run on torch is no
        faster on a GPU."""
        slowdown = 500 if self.network and engine == "torch" else 1
        return slowdown * trials * (self.trial_seconds + items * self.trial_seconds_per_item)

    def fit_seconds(self, evaluations: int, engine: str, trials: int, items: int) -> float:
        run = self.run_seconds(engine, trials, items)
        return evaluations * (0.004 + run) if self.searched else 0.02

    def weighing_seconds(self, draws: int, engine: str, trials: int, items: int) -> float:
        if not self.network:
            return draws * trials * (1e-5 if self.custom else 5e-7)
        return (
            draws * self.run_seconds("compiled", trials, items) * (8 if engine == "torch" else 0.2)
        )


# Attentive learners at moderate rates. These illustrate the workflow; no data were fitted.
ATTENTIVE = {"learning_rate": (0.016, 0.064), "temperature": (0.2, 0.4), "alpha": (0.85, 1.0)}
ROTE = {"rate": (0.15, 0.5), "alpha": (0.85, 1.0)}
SHARP = {
    "decay": (0.005, 0.05),
    "sensitivity": (4, 16),
    "spread": (0.05, 0.2),
    "background": (0.5, 2),
}
BUILT_IN = {
    each.name: each
    for each in (
        Entry("classifier", network=True, typical=ATTENTIVE, trial_seconds=2e-5),
        Entry("regression", network=True, spatial=True, typical=ATTENTIVE, trial_seconds=1e-5),
        Entry(
            "aligner", network=True, spatial=True, typical=ATTENTIVE, trial_seconds_per_item=1.5e-5
        ),
        Entry("random", searched=False),
        Entry("memory", typical=ROTE),
        Entry("exemplar", typical=SHARP, trial_seconds=6e-5),
        Entry("elimination", typical=ROTE, trial_seconds=6e-5),
        Entry("replay", network=True, spatial=True, typical=ATTENTIVE, trial_seconds=4e-5),
    )
}
PAPER_MODELS = ("classifier", "regression", "aligner", "random")
RIVALS = ("memory", "exemplar", "elimination", "replay")
TAKEN = (*PAPER_MODELS, "memory")  # a user's model may have the name of any later built-in one


def registry(custom_models: Mapping[str, CustomModel]) -> dict[str, Entry]:
    own = {name.lower() for name in custom_models}
    return {name: each for name, each in BUILT_IN.items() if name not in own} | {
        name: Entry(name, each) for name, each in custom_models.items()
    }
