"""The consent, instructions and debriefing, from Markdown to HTML that needs no other file."""

import base64
import mimetypes
import re
from pathlib import Path
from urllib.parse import unquote

from relatum.collect.protocol import Protocol
from relatum.collect.settings import TEXTS, Collect
from relatum.core.errors import InputError
from relatum.data.parsing.text import decoded

MOST_BYTES = 2_000_000  # of a text or a picture
PAGE_BREAK = "<hr>\n"


def _content(path: Path, key: str) -> bytes:
    if not path.is_file():
        raise InputError(f"collect.{key}: there is no file {path}")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"collect.{key}: {path} is over the limit of {MOST_BYTES // 10**6} MB")
    return path.read_bytes()


def as_html(collect: Collect, protocol: Protocol) -> dict[str, str]:
    """Each text as HTML, with its pictures taken in. HTML in a file stays text."""
    from markdown_it import MarkdownIt  # which a run that builds no site is spared

    markdown = MarkdownIt("commonmark", {"html": False, "xhtmlOut": False}).enable("table")
    found, numbers = {}, protocol.numbers()
    for key in TEXTS:
        path = Path(getattr(collect, key) or protocol.folder / f"texts/{key}.md").expanduser()
        text = decoded(str(path), _content(path, key))
        text = re.sub(r"\{(\w+)\}", lambda it: str(numbers.get(it[1], it[0])), text)
        if key == "instructions":  # or a line just above would become a heading
            text = re.sub(r"(?m)^-{3,}\s*$", "\n---\n", text)
        tokens = markdown.parse(text)
        for token in (inner for outer in tokens for inner in outer.children or ()):
            if token.type == "link_open":
                token.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
            elif token.type == "image":
                token.attrs["src"] = _embedded(path, unquote(str(token.attrs["src"])), key)
        found[key] = markdown.renderer.render(tokens, markdown.options, {})
    return found


def _embedded(text: Path, source: str, key: str) -> str:
    kind = mimetypes.guess_type(source)[0] or ""
    if "//" in source or not kind.startswith("image/"):
        raise InputError(
            f"collect.{key}: {source[:80]} must be a picture beside {text.name}, since the study "
            "loads nothing from other hosts"
        )
    return f"data:{kind};base64,{base64.b64encode(_content(text.parent / source, key)).decode()}"
