"""The report: one HTML file with its figures inside."""

import base64
import platform
from pathlib import Path
from typing import Any

import jinja2

from relatum.digests import SCRIPTS
from relatum.report import display
from relatum.report.sections import adaptation_section, alignment_section
from relatum.tables import read_table

SECTIONS = {"adaptation": adaptation_section, "alignment": alignment_section}
MOST_ROWS = 600  # of one table; its CSV has all


def render(results: Path, scorecard: Path, settings: dict[str, Any]) -> str:
    def figures(study: str, name: str) -> list[dict[str, str]]:
        found = []
        for figure in settings["figures"][study][name]:
            png = (results / study / name / "figures" / f"{figure}.png").read_bytes()
            found.append(
                settings["captions"][study][figure] | {"png": base64.b64encode(png).decode()}
            )
        return found

    studies = {
        study: {
            name: (SECTIONS[study](results / study / name, own), figures(study, name))
            for name, own in entries.items()
        }
        for study, entries in settings["entries"].items()
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SCRIPTS.parent / "workflow/report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    claims = read_table(scorecard)
    return environment.get_template("page.html.jinja").render(
        settings,
        studies=studies,
        claims=display.plain(claims)
        .reindex(columns=claims.columns, fill_value="")
        .to_dict("records"),
        most_rows=MOST_ROWS,
        python=platform.python_version(),
    )
