"""The `adaptation` section of the config."""

import math
from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from relatum.adaptation.dataset import OrderDataset
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.design.own import PAPER, SHIPPED, CustomEncoder
from relatum.core.errors import listing
from relatum.core.schema import Name, Section, Study
from relatum.core.wiring import MOST_JOBS

SLOW_SHARD, COMPILED_SHARD = 10, 50  # networks, beside which the start of a job counts for little
EXTRAS = ("example_pairs", "simplified_model")


class SimplifiedModel(Section):
    """The settings of the one-weight model."""

    ring_weight: float = Field(0.1, ge=0, le=100, alias="lambda")
    """λ in Figure 7 and the phase diagram."""
    two_rule_ring_weight: float = Field(0.5, ge=0, le=100, alias="two_rule_lambda")
    """λ in Figure 8."""
    rate_ratio: float = Field(1.0, gt=0, le=100)
    """The rate of the weight over that of θ."""
    grid_points: int = Field(27, ge=2, le=100)
    """Values along each side of the phase diagram, from 0.1 to 3."""


class Adaptation(Study):
    """The experiments on networks, the data sets of people, and how they are run."""

    experiments: dict[Name, Experiment] = Field({})
    """Experiments by name. Each gets a folder under `results/adaptation/`."""
    datasets: dict[Name, OrderDataset] = Field({})
    """Data sets of people on the order task, by name. Each gets a folder under
    `results/adaptation/`. The task's design is relatum's own, and has not been piloted."""
    custom_encoders: dict[Name, CustomEncoder] = Field({})
    """Your own encoders by name. Each is a Python file, or has the keys below."""
    example_pairs: bool = False
    """Draw Figure 1. In `run` its name is `example_pairs`."""
    simplified_model: SimplifiedModel | None = None
    """`{}` solves the one-weight model and draws Figures 7 and 8 and the phase diagram. In `run`
    its name is `simplified_model`."""
    shard_size: int | None = Field(None, ge=1, le=500)
    """Networks in one training job. On a CPU no result depends on it. Default: 50 of the paper's
    on the compiled engine, and otherwise 10."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if taken := {*self.experiments, *self.datasets} & set(EXTRAS):
            raise ValueError(
                f"the name `{taken.pop()}` is taken; call the experiment or data set something else"
            )
        if taken := set(self.custom_encoders) & {PAPER, *SHIPPED}:
            raise ValueError(f"the encoder `{taken.pop()}` is built in; call yours something else")
        known = [PAPER, *self.encoders()]
        for name, experiment in self.experiments.items():
            if unknown := [it for it in experiment.values_of("encoder") if it not in known]:
                raise ValueError(
                    f"experiments.{name} names the encoder {listing(unknown)}; there is "
                    f"{listing(known)}. Add your own under `custom_encoders`"
                )
        extras = (name for name in EXTRAS if getattr(self, name))
        self.check_entries([*self.experiments, *self.datasets, *extras])
        self._check_jobs()
        return self

    def _check_jobs(self) -> None:
        def shards(size: int) -> int:
            return sum(
                it.cell_count * math.ceil(it.networks_in_a_cell / size)
                for it in self.selected().values()
            )

        size = self.shard_size or (SLOW_SHARD if self.uses_torch() else COMPILED_SHARD)
        if (count := shards(size)) > MOST_JOBS:
            enough = next((n for n in range(size, 501) if shards(n) <= MOST_JOBS), None)
            advice = f"Set `shard_size: {enough}` or more" if enough else "Make the grids smaller"
            raise ValueError(
                f"this is {count:,} training jobs, and a run may have {MOST_JOBS:,}. {advice}, or "
                "choose some experiments with `run`"
            )

    def uses_torch(self) -> bool:
        """Other encoders and stimuli than the paper's run on torch, whatever the engine."""
        experiments = self.experiments.values()
        own = any(it.stimuli or it.values_of("encoder") != [PAPER] for it in experiments)
        return own or super().uses_torch()

    def encoders(self) -> dict[str, CustomEncoder]:
        return SHIPPED | self.custom_encoders

    def selected(self) -> dict[str, Experiment]:
        return {name: each for name, each in self.experiments.items() if self.runs(name)}

    def selected_datasets(self) -> dict[str, OrderDataset]:
        return {name: each for name, each in self.datasets.items() if self.runs(name)}

    def extras(self) -> list[str]:
        return [name for name in EXTRAS if getattr(self, name) and self.runs(name)]


@dataclass(frozen=True)
class Reported:
    """What the scorecard and the page are told."""

    study: Adaptation
    traits: dict[str, list[str]]  # by experiment
    allowed: dict[str, list[str]]  # by experiment, what its `allow` has let pass
