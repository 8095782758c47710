"""How Sphinx builds the manual's site. `make site` runs it."""

import re

from sphinx.application import Sphinx

project = "relatum"
extensions = ["myst_parser"]
myst_heading_anchors = 3
html_theme = "furo"
html_title = "relatum"
html_show_copyright = html_copy_source = False


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    """The sidebar follows the lists of index.md, which so stays plain Markdown."""
    if page == "index":
        for heading, text in re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", source[0]):
            pages = "\n".join(f"{a} <{b}>" for a, b in re.findall(r"\[(.*)\]\((.*)\.md\)", text))
            source[0] += f"\n```{{toctree}}\n:caption: {heading}\n:hidden:\n\n{pages}\n```\n"


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_navigation)
