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


@dataclass
class Table:
    """A table as the page, its downloads and a manuscript show it. It has no empty column."""

    title: str
    shown: pd.DataFrame  # as text, with its headings in words
    source: str  # the file in the entry's folder that has its unrounded numbers
    note: str = ""

    def __post_init__(self) -> None:
        self.shown = self.shown.loc[:, (self.shown != "").any()]


class Term(NamedTuple):
    """A symbol or a term of art, which the page defines where it first stands."""

    name: str
    meaning: str
    pattern: str = ""  # that finds it in a text, if its name does not


class Task(NamedTuple):
    """What a study asked and what its learners did, for someone who has never heard of it."""

    asked: str
    description: str = ""
    picture: str = ""  # as SVG


@dataclass
class Question:
    """A question, its answer, what weakens that, and its figures. The page folds the rest."""

    question: str
    answer: list[str]  # sentences
    sentences: list[str] = field(default_factory=list)  # tests, as a paper would give them
    doubts: list[str] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)  # what the models' names mean
    figures: list[str] = field(default_factory=list)  # by name; those not drawn are passed over
    more_figures: list[str] = field(default_factory=list)
    more_sentences: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    overview: str = ""  # lines on what was read
    finding: str = ""  # in plain words, for the summary, if it belongs there
    brief: str = ""  # the same in a few words, where room is short


@dataclass
class Section:
    """The part of the page that is about one experiment or data set."""

    title: str
    summary: str = ""
    task: Task = Task("")  # noqa: RUF009
    simulated: bool = False
    generators: list[str] = field(default_factory=list)  # the models that were simulated
    of_the_paper: bool = False  # so the paper's claims apply
    is_main: bool = False  # among those, it has the paper's main result
    warnings: list[str] = field(default_factory=list)  # that bear on every answer
    questions: list[Question] = field(default_factory=list)
    main_figure: str = ""  # for the summary, if not the first figure of a finding
    empty_figures: list[str] = field(default_factory=list)  # by name; the page leaves them out
    captions: dict[str, str] = field(default_factory=dict)  # by figure, words to add to its own
    methods: list[list[str]] = field(default_factory=list)
    """Paragraphs of statements. The first is its design. A statement of a later one must stand
    alone, since the page gives it once for all the sections that have it."""
    terms: tuple[Term, ...] = ()  # beside those of `glossary`
    next_step: str = ""  # what its reader could run next
    copy: Callable[[str], bytes] | None = None  # of a file for the page, if not the file as it is
    withheld: str = ""  # why the page has none of its figures and files
