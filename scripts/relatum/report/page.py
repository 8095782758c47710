"""The report: one HTML file with its figures and tables inside."""

import platform
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from relatum.core.job import Job
from relatum.core.records import call_by_name
from relatum.core.stored import write_text
from relatum.core.tables import read_table
from relatum.core.wiring import RESULTS
from relatum.report import attachments, tables
from relatum.report.display import joined
from relatum.report.figures import Declared
from relatum.report.paths import without_home
from relatum.report.scorecard import shown_claims
from relatum.report.section import Question, Section
from relatum.report.wiring import Chapter, Page

MOST_ROWS = 400  # of one table; its CSV has all
EXPORTS = ("tables.xlsx", "tables.tex")
SNAKEMAKE = (
    "Mölder, F., Jablonski, K. P., Letcher, B., et al. (2021). Sustainable data analysis with "
    "Snakemake. F1000Research, 10, 33."
)


@dataclass(frozen=True)
class Entry:
    """One experiment or data set on the page."""

    anchor: str
    title: str
    folder: Path
    section: Section
    figures: dict[str, Declared]

    def exports(self) -> list[str]:
        """Its files of tables that a reader can save."""
        return [name for name in EXPORTS if (self.folder / name).exists()]

    def findings(self) -> list[tuple[int, Question]]:
        """The questions that go to the top of the page, with their numbers."""
        return [(i, it) for i, it in enumerate(self.section.questions, 1) if it.finding]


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
            section.questions.append(Question("What else was drawn?", [], figures=others))
        distinct = f"{section.title} ({name})" if repeats[section.title] > 1 else section.title
        title = chapter.titles.get(name) or distinct
        found.append(Entry(f"{chapter.study}-{name}", title, folder / name, section, figures))
    return found


def _with_code(text: str) -> Markup:
    """What a message has between backticks is a key or a file."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(_printed(text)))))


def _printed(value: object) -> object:
    """Every value passes here on its way into the page. Markup has passed already, or is ours."""
    if type(value) is str and not value.startswith("data:"):
        return without_home(value)
    return value


def _tally(claims: pd.DataFrame) -> str:
    counts = claims["shown"].value_counts()
    phrases = {
        "replicates": ("replicates", "replicate"),
        "differs": ("differs", "differ"),
        "too few runs to tell": ("has too few runs to tell", "have too few runs to tell"),
        "not run": ("was not run", "were not run"),
        "needs the real data": ("needs the real data", "need the real data"),
    }
    return joined(
        f"{'all' if counts[it] == len(claims) > 1 else counts[it]} "
        f"{phrases[it][int(counts[it] > 1)]}"
        for it in phrases
        if it in counts
    )


def render(results: Path, scorecard: Path, page: Page) -> str:
    """The page as HTML."""
    entries = {chapter.study: _entries(results, chapter) for chapter in page.chapters}
    claims, cards = shown_claims(read_table(scorecard)), []
    for chapter in page.chapters:
        applies = any(each.section.of_the_paper for each in entries[chapter.study])
        own = claims[(claims["study"] == chapter.study) & (applies | (claims["n"] > 0))]
        if len(own):
            cards.append((chapter, _tally(own), own.to_dict("records")))
    every = [each for own in entries.values() for each in own]
    references = [it for each in every for it in each.section.references]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["code"] = _with_code
    environment.globals |= {"attach": attachments.attach, "picture": attachments.picture}
    environment.globals |= {"is_numeric": tables.is_numeric, "most_rows": MOST_ROWS}
    return environment.get_template("page.html.jinja").render(
        page=page,
        own=[each for each in every if not each.section.of_the_paper],
        of_the_papers=[each for each in every if each.section.of_the_paper],
        cards=cards,
        scorecard=scorecard,
        references=sorted(
            {*references, *(each.citation for each in page.chapters), SNAKEMAKE} - {""}
        ),
        python=platform.python_version(),
    )


def main(job: Job, settings: Page) -> None:
    """Write the page."""
    page = job.outputs[0]
    write_text(page, render(RESULTS, page.with_name("replication.csv"), settings))
