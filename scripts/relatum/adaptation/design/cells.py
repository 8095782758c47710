"""From an experiment to its cells, and which of them are the paper's own."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from relatum.adaptation.cell import Cell, Encoder, Phase, Stimuli, Training
from relatum.adaptation.design.experiment import Experiment, Labels
from relatum.adaptation.design.own import PAPER

PAIRS, TEST_PAIRS, CRITERION = 160, 32, 0.8
MOST_PHASES, SMALLEST_RULE = 3, 0.1


@dataclass(frozen=True)
class ResolvedExperiment:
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
    """The training that the settings at one point of the grid ask for."""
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


def rules_as_in_paper(experiment: Experiment, labels: Labels) -> list[float] | None:
    """A cell's rules, or None if it departs from the paper in anything else."""
    if experiment.stimuli or experiment.conditions:
        return None
    cell = ResolvedExperiment(experiment, 0).cell(labels)
    is_alike = (
        (cell.training, cell.test_pairs, cell.stop_at_accuracy) == (Training(), TEST_PAIRS, None)
        and len(cell.phases) <= MOST_PHASES
        and all(phase == Phase(phase.rule, PAIRS) for phase in cell.phases)
        and experiment.settings_at(labels)["encoder"] == PAPER
        and cell.phases[0].rule >= SMALLEST_RULE
    )
    return [phase.rule for phase in cell.phases] if is_alike else None


def is_of_the_paper(experiment: Experiment) -> bool:
    """Whether it is one of the paper's experiments, at any scale."""
    whole = experiment.model_copy(update={"stop_at_criterion": False})
    is_known = experiment.paradigm() != "other" or len(experiment.schedule) == 1
    return is_known and all(rules_as_in_paper(whole, labels) for labels in experiment.points())
