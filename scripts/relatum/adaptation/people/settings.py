"""What the jobs of a data set on the order task are told, and what its tables are called."""

from dataclasses import dataclass

from relatum.adaptation.dataset import Classing, OrderPower, OrderSimulate
from relatum.adaptation.design.trial_lists import OrderDesign
from relatum.data.reading import Reading


@dataclass(frozen=True)
class Lists:
    """The first lists of a design."""

    design: OrderDesign
    seed: int
    count: int


@dataclass(frozen=True)
class Cohort:
    """For the job that writes a simulated cohort's trial table."""

    lists: Lists
    keys: OrderSimulate
    reading: Reading


@dataclass(frozen=True)
class Planning:
    """For the job that estimates power. Its `lists` have no control group."""

    lists: Lists
    keys: OrderPower
    classing: Classing
    reversed_share: float  # of the people in a real study
