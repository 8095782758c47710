"""The report: one HTML file with its figures and tables inside."""

import json
import platform
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from relatum.core.job import Job
from relatum.core.records import call_by_name, from_json
from relatum.core.stored import write_text
from relatum.core.tables import read_table
from relatum.core.wiring import RESULTS
from relatum.report import attachments, scorecard
from relatum.report.display import with_minus
from relatum.report.figures import Declared, Picture, Pictures
from relatum.report.glossary import Glossary
from relatum.report.paths import without_home
from relatum.report.references import cited_in
from relatum.report.section import Question, Section, Table, Term
from relatum.report.tables import is_numeric
from relatum.report.wiring import Chapter, Page

MOST_ROWS = 400  # of one table; its CSV has all
MOST_CARDS = MOST_STEPS = 3  # on the first screen
SNAKEMAKE = (
    "Mölder, F., Jablonski, K. P., Letcher, B., et al. (2021). Sustainable data analysis with "
    "Snakemake. F1000Research, 10, 33."
)


@dataclass(frozen=True, eq=False)
class Entry:
    """One experiment or data set on the page."""

    anchor: str
    title: str
    folder: Path
    section: Section
    figures: dict[str, Declared]

    def tables(self) -> list[Table]:
        """All that the page shows of it."""
        return [it for each in self.section.questions for it in each.tables if it.shown.size]

    def findings(self) -> list[tuple[int, Question]]:
        """The questions that go to the summary, with their numbers."""
        return [(i, it) for i, it in enumerate(self.section.questions, 1) if it.finding]

    def terms_of_findings(self) -> list[Term]:
        """With the models that the findings name, which the summary explains too."""
        models = (it for _, each in self.findings() for it in each.terms.items())
        named = [Term(name, meaning, f"<code>{re.escape(name)}</code>") for name, meaning in models]
        return [*self.section.terms, *named]

    def pictures(self, figure: str) -> Pictures:
        """One of its figures, as the page shows it."""
        file = self.folder / "figures/page" / f"{figure}.json"
        return from_json(Pictures, json.loads(file.read_bytes()))

    def main_figure(self) -> tuple[Declared, Picture] | None:
        """The figure for the summary, in one column."""
        others = (it for _, each in self.findings() for it in each.figures)
        for name in (self.section.main_figure, *others):
            if name in self.figures:
                found = self.pictures(name)
                return self.figures[name], found.first or found.narrow or found.wide
        return None


class Paper(NamedTuple):
    """A paper whose claims the run bears on."""

    title: str
    claims: pd.DataFrame
    terms: list[Term]


def _entries(results: Path, chapter: Chapter) -> list[Entry]:
    folder, found = results / chapter.study, []
    sections: dict[str, Section] = call_by_name(
        chapter.sections, "sections", folder, chapter.settings
    )
    repeats = Counter(each.title for each in sections.values())
    for name, section in sections.items():
        shown = (it for it in chapter.figures[name] if it.name not in section.empty_figures)
        figures = {each.name: each for each in shown if not section.withheld}
        placed = {it for each in section.questions for it in (*each.figures, *each.more_figures)}
        if others := [each for each in figures if each not in placed]:
            section.questions.append(Question("Further figures", [], figures=others))
        distinct = f"{section.title} ({name})" if repeats[section.title] > 1 else section.title
        title = chapter.titles.get(name) or distinct
        found.append(Entry(f"{chapter.study}-{name}", title, folder / name, section, figures))
    return found


def _typeset(text: str) -> Markup:
    """What a message has between backticks is a key, a file or a command. The rest has real minus
    signs."""
    html = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(_printed(text))))
    parts = re.split(r"(<code>.*?</code>)", html)
    return Markup("".join(it if i % 2 else with_minus(it) for i, it in enumerate(parts)))


def _printed(value: object) -> object:
    """Every value passes here on its way into the page. Markup has passed already, or is ours."""
    if type(value) is str and not value.startswith("data:"):
        return without_home(value)
    return value


def _leads(studies: list[list[Entry]]) -> list[Entry]:
    """The entry that has each paper's main result."""
    found = ([it for it in own if it.section.of_the_paper and it.findings()] for own in studies)
    return [max(own, key=lambda it: it.section.is_main) for own in found if own]


def _next_steps(entries: list[Entry], papers: list[Paper]) -> list[str]:
    steps = [it.section.next_step for it in entries if not it.section.of_the_paper]
    if not any(it.section.copy and not it.section.simulated for it in entries):
        steps.insert(0, "Analyse your own data, in a new folder: `relatum init --from YOUR_FILES`")
    if any(it.claims["command"].notna().any() for it in papers):
        steps.insert(2, f"Repeat the papers in full, in a new folder: `{scorecard.FULL_SIZE}`")
    steps.append("Take the tables and figures into a manuscript: `relatum manual write-up`")
    return list(dict.fromkeys(filter(None, steps)))[:MOST_STEPS]


def _methods(entries: list[Entry]) -> list[tuple[list[Entry], list[str]]]:
    """Paragraphs, with whose they are: each entry's own, and then what several share."""
    having = defaultdict(list)
    for number, entry in enumerate(entries):
        for statement in dict.fromkeys(it for each in entry.section.methods[1:] for it in each):
            having[statement].append(number)
    parts: dict[tuple[int, ...], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, entry in enumerate(entries):
        for place, paragraph in enumerate(entry.section.methods):
            for statement in paragraph:
                if (whose := having[statement] if place else [number])[0] == number:
                    parts[tuple(whose)][place].append(statement)
    return [
        ([entries[i] for i in whose], [" ".join(each) for each in parts[whose].values()])
        for whose in sorted(parts, key=lambda it: (len(it) > 1, -len(it)))
    ]


def render(results: Path, claims_file: Path, page: Page) -> str:
    """The page as HTML."""
    studies = [_entries(results, chapter) for chapter in page.chapters]
    leads, claims, papers = _leads(studies), read_table(claims_file), []
    rest = (it for own in studies for it in own if it not in leads)
    entries = [*leads, *sorted(rest, key=lambda it: it.section.of_the_paper)]
    for chapter, own in zip(page.chapters, studies, strict=True):
        applies = any(each.section.of_the_paper for each in own)
        rows = claims[(claims["study"] == chapter.study) & (applies | (claims["n"] > 0))]
        if len(rows):
            terms = dict.fromkeys(it for each in own for it in each.section.terms)
            papers.append(Paper(chapter.title, rows, list(terms)))
    found = [it for it in entries if it.findings()]
    cards = [it for it in found if it in leads or not it.section.of_the_paper][:MOST_CARDS]
    methods = _methods(entries)
    references = cited_in(it for _, paragraphs in methods for it in paragraphs)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["typeset"] = _typeset
    environment.globals |= {"attachments": attachments, "scorecard": scorecard}
    environment.globals |= {
        "is_numeric": is_numeric,
        "most_rows": MOST_ROWS,
        "glossary": Glossary(),
    }
    return environment.get_template("page.html.jinja").render(
        page=page,
        entries=entries,
        cards=cards,
        others=[it for it in found if it not in cards],
        papers=papers,
        results=claims_file.parent,
        next_steps=_next_steps(entries, papers),
        in_clone=Path("Snakefile").exists() and Path(".venv").exists(),
        methods=methods,
        references=sorted(
            {*references, *(each.citation for each in page.chapters), SNAKEMAKE} - {""}
        ),
        python=platform.python_version(),
    )


def main(job: Job, settings: Page) -> None:
    """Write the page."""
    page = job.outputs[0]
    write_text(page, render(RESULTS, page.with_name("replication.csv"), settings))
