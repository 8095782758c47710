"""What a data set of any home needs to have a `collect` source."""

from abc import abstractmethod
from collections.abc import Mapping

from relatum.collect.protocol import Protocol
from relatum.collect.settings import Collect
from relatum.core.schema import Section


class Collecting(Section):
    """A base for such a data set, beside `Dataset`. It narrows `collect` to its task's keys."""

    collect: Collect | None = None

    @abstractmethod
    def protocol(self, seed: int) -> Protocol:
        """What people who take the experiment in a browser are given."""


def collecting(datasets: Mapping[str, object], seed: int) -> dict[str, tuple[Protocol, Collect]]:
    """The task and the keys of each of these data sets that collects."""
    return {
        name: (each.protocol(seed), each.collect)
        for name, each in datasets.items()
        if isinstance(each, Collecting) and each.collect
    }
