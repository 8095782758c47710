"""What the page says about one entry of a study."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd


class Verdict(NamedTuple):
    check: str
    subject: str
    verdict: str
    detail: str


@dataclass
class Section:
    summary: str = ""
    overview: str = ""  # lines on what was read
    simulated: bool = False
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    verdicts_heading: str = ""
    verdicts: list[Verdict] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by title, as text
