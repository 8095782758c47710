"""Which cells of an experiment are the paper's own."""

from relatum.adaptation.cell import Phase, Training
from relatum.adaptation.design.cells import Design
from relatum.adaptation.design.experiment import Experiment, Labels
from relatum.adaptation.design.own import PAPER

PAIRS, TEST_PAIRS, CRITERION = 160, 32, 0.8
MOST_PHASES, SMALLEST_RULE = 3, 0.1


def rules_as_in_paper(experiment: Experiment, labels: Labels) -> list[float] | None:
    """A cell's rules, or None if it departs from the paper in anything else."""
    if experiment.stimuli or experiment.conditions:
        return None
    cell = Design(experiment, 0).cell(labels)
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
