"""What the report's jobs are told."""

from dataclasses import dataclass

from relatum.core.records import Json
from relatum.report.figures import Declared


@dataclass(frozen=True)
class Drawing:
    """The module that draws a figure, and its settings."""

    module: str
    settings: Json


@dataclass(frozen=True)
class Chapter:
    """One study's part of the page."""

    study: str
    title: str
    citation: str
    sections: str  # the module that writes them
    settings: Json
    figures: dict[str, list[Declared]]  # by entry, as are the titles that the config gives
    titles: dict[str, str]


@dataclass(frozen=True)
class Page:
    """All that the page needs to know of the run."""

    chapters: list[Chapter]
    config: str  # as YAML
    seed: int
    versions: dict[str, str]
    conda: bool
    template: str  # its digest, so that an edit writes the page again
