"""What the page says about one entry of a study. Plain text is escaped, and Markup is not."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd


class Verdict(NamedTuple):
    """The outcome of one check, in words."""

    check: str
    subject: str
    verdict: str
    detail: str


class Table(NamedTuple):
    """A table as the page or a manuscript shows it."""

    title: str
    shown: pd.DataFrame  # as text, with its headings in words
    source: str  # the file in the entry's folder that has its numbers
    note: str = ""


@dataclass
class Question:
    """A question, its answer, what weakens that, and its figures. The page folds the rest."""

    question: str
    answer: list[str]  # sentences
    sentences: list[str] = field(default_factory=list)  # tests, as a paper would give them
    doubts: list[str] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)  # what the answer's names mean
    figures: list[str] = field(default_factory=list)  # by name; those not drawn are passed over
    more_figures: list[str] = field(default_factory=list)
    more_sentences: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    overview: str = ""  # lines on what was read
    finding: str = ""  # for the top of the page, if it belongs there


@dataclass
class Section:
    """The part of the page that is about one experiment or data set."""

    title: str
    summary: str = ""
    simulated: bool = False
    of_the_paper: bool = False  # so the paper's claims apply. Other sections come first
    warnings: list[str] = field(default_factory=list)  # that bear on every answer
    questions: list[Question] = field(default_factory=list)
    empty_figures: list[str] = field(default_factory=list)  # by name; the page leaves them out
    captions: dict[str, str] = field(default_factory=dict)  # by figure, words to add to its own
    methods: list[str] = field(default_factory=list)  # paragraphs
    references: list[str] = field(default_factory=list)
    copy: Callable[[str], bytes] | None = None  # of a file for the page, if not the file as it is
    withheld: str = ""  # why the page has none of its figures and files
