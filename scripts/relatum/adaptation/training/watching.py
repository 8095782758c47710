"""Hold a job to the user's files that its result is named by."""

from collections.abc import Iterable
from pathlib import Path

from relatum.adaptation.training.apparatus import Apparatus
from relatum.core.dependencies import Dependency, recorded
from relatum.core.loaded import Loaded


class Watch:
    """Made before any of the user's code runs."""

    def __init__(self, apparatus: Apparatus) -> None:
        self.own = apparatus.own_code()
        self.loaded = Loaded(*(each.code for each in self.own)) if self.own else None

    def dependencies(self, built_on: Iterable[Path] = ()) -> list[Dependency]:
        """A result also depends on all that the stored results behind it did."""
        if not self.loaded:
            return []
        listed = [path for each in self.own for path in each.code.listed_data(each.module)]
        earlier = (each for path in built_on for each in recorded(path))
        return list(dict.fromkeys([*self.loaded.dependencies(listed), *earlier]))
