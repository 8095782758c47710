"""The report: one HTML file with its figures inside."""

import base64
import platform
from pathlib import Path

import jinja2

from relatum.core.records import call_by_name
from relatum.core.tables import read_table
from relatum.report import display
from relatum.report.section import Section
from relatum.report.settings import Chapter, Page

MOST_ROWS = 600  # of one table; its CSV has all


def render(results: Path, scorecard: Path, page: Page) -> str:
    def sections(chapter: Chapter) -> dict[str, Section]:
        module, folder = f"relatum.{chapter.study}.sections", results / chapter.study
        return call_by_name(module, "sections", folder, settings=chapter.settings)

    def png(study: str, name: str, figure: str) -> str:
        path = results / study / name / "figures" / f"{figure}.png"
        return base64.b64encode(path.read_bytes()).decode()

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    claims = read_table(scorecard)
    return environment.get_template("page.html.jinja").render(
        page=page,
        sections={chapter.study: sections(chapter) for chapter in page.chapters},
        png=png,
        claims=display.plain(claims)
        .reindex(columns=claims.columns, fill_value="")
        .to_dict("records"),
        most_rows=MOST_ROWS,
        python=platform.python_version(),
    )
