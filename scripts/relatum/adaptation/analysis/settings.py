"""What the jobs that summarise an experiment are told."""

from dataclasses import dataclass

from relatum.adaptation.design.amounts import name_in
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.design.schedule import parts_of


@dataclass(frozen=True)
class Grid:
    """An experiment's factors, and how its thresholds are to be fitted along one of them."""

    names: list[str]
    threshold_over: str | None
    numbers: list[str]  # those of the names that are no words
    independent: bool = False  # whether each value of `threshold_over` has networks of its own
    searched: bool = False
    rounded: bool = False  # whether it is a rule that the feature `number` rounds to whole shapes

    @property
    def columns(self) -> list[str]:
        """Those that tell one cell of the design from another."""
        return ["feature", *self.names]

    @property
    def kinds(self) -> tuple[list[str], list[str]]:
        """The columns of text and of numbers, for reading a table."""
        words = (name for name in self.columns if name not in self.numbers)
        return [*words, "phase_feature"], self.numbers

    def kinds_in(self, table: str) -> tuple[list[str], list[str]]:
        """The tables that compare thresholds have no column of the grid's."""
        return ([], []) if table.endswith(("differences", "exponents")) else self.kinds


def grid_of(experiment: Experiment) -> Grid:
    """The `Grid` of an experiment in the config."""
    over = experiment.threshold_over
    tested = (each.rule if each.to is None else each.to for each in parts_of(experiment.schedule))
    is_seeded = over in map(name_in, tested) and len(experiment.grid.get(over or "", [])) > 1
    parts = list(parts_of(experiment.entries()))
    uses = {rule for part in parts for rule in part.rules() if over and name_in(rule) == over}
    is_plain = not (experiment.stimuli or any(it.feature or it.rule is None for it in parts))
    is_rounded = is_plain and bool(uses) and uses <= {over, f"-{over}"}
    names, numbers = list(experiment.factors), experiment.number_columns
    return Grid(names, over, numbers, is_seeded, bool(experiment.search), is_rounded)
