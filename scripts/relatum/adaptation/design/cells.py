"""From an experiment to its cells."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from relatum.adaptation.cell import Cell, Encoder, Stimuli, Training
from relatum.adaptation.design.experiment import Experiment, Labels


@dataclass(frozen=True)
class Design:
    """An experiment, with what its files and the recipes held when the run began."""

    experiment: Experiment
    seed: int
    encoders: dict[str, Encoder] = field(default_factory=dict)  # all but the paper's
    stimuli: Stimuli | None = None  # the user's own
    pool: Stimuli | None = None  # of shapes, for frozen encoders

    def cells(self) -> Iterator[tuple[Labels, Cell]]:
        """Those of the grid."""
        return ((labels, self.cell(labels)) for labels in self.experiment.points())

    def cell(self, labels: Labels) -> Cell:
        experiment = self.experiment
        settings = experiment.settings_at(labels)
        phases, shared = experiment.phases(labels, settings)
        encoder = self.encoders.get(settings["encoder"])
        return Cell(
            self.seed,
            str(labels["feature"]),
            phases,
            training_of(settings),
            experiment.test_pairs,
            experiment.course,
            experiment.criterion if experiment.stop_at_criterion else None,
            encoder,
            self.stimuli or (self.pool if encoder and encoder.frozen else None),
            shared,
            experiment.keep_weights,
        )


def training_of(settings: dict[str, Any]) -> Training:
    has_momentum = settings["optimiser"] == "momentum"
    return Training(
        learning_rate=float(settings["learning_rate"]),
        rate_ratio=float(settings["rate_ratio"]),
        ring_weight=float(settings["lambda"]),
        r_squared=float(settings["r_squared"]),
        batch_size=int(settings["batch_size"]),
        steps=int(settings["steps"]),
        optimiser=settings["optimiser"],
        momentum=float(settings["momentum"]) if has_momentum else Training.momentum,
        weight_decay=float(settings["weight_decay"]),
        input_gain=float(settings["input_gain"]),
    )
