"""All that a participant reads: the task's own texts, or the researcher's in their place."""

import base64
import mimetypes
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote, urlsplit

import yaml

from relatum.collect.protocol import Protocol
from relatum.collect.settings import Collect
from relatum.core.digests import file_sha256
from relatum.core.errors import InputError, listing
from relatum.core.records import Json, to_json
from relatum.data.parsing.text import Unusable, decoded

MOST_BYTES, MOST_PDF_BYTES = 2_000_000, 20_000_000
# {blocks}, or {blocks:round|rounds} for the number and its noun. \{ is a brace.
PLACEHOLDER = re.compile(r"(?<!\\)\{(\w+)(?::([^{}|]*)\|([^{}|]*))?\}")
RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}
OTHER_FORMATS = {".doc", ".docx", ".htm", ".html", ".odt", ".pages", ".pdf", ".rtf"}
Numbers = Mapping[str, int | str]


def wording(collect: Collect, protocol: Protocol, site: Path | None = None) -> dict[str, Json]:
    """The texts as `web/src/study.ts` describes them. PDFs that they link go into the `site`."""
    numbers: Numbers = {"min_age": collect.min_age, **protocol.numbers()}

    def pages(key: str) -> list[str]:
        path = Path(getattr(collect, key) or protocol.folder / f"texts/{key}.md").expanduser()
        text = _read(path, key, "Markdown")
        parts = re.split(r"(?m)^-{3,}\s*$", text) if key == "instructions" else [text]
        if not getattr(collect, key):  # a sample's page on a phase that this design lacks
            parts = [it for it in parts if all(numbers.get(n) != 0 for n in _placeholders(it))]
        filled = (_filled(it, numbers, f"collect.{key}: {path}") for it in parts if it.strip())
        return [_as_html(it, path, key, site) for it in filled]

    return {
        "consent": "".join(pages("consent")),
        "instructions": pages("instructions"),
        "debriefing": "".join(pages("debriefing")),
        "short": _short_texts(collect, protocol, numbers),
        "questions": [{"name": name, **to_json(it)} for name, it in collect.questions.items()],
    }


def direction(collect: Collect) -> str:
    is_reversed = collect.language.lower().partition("-")[0] in RIGHT_TO_LEFT
    return collect.direction or ("rtl" if is_reversed else "ltr")


def _checked(path: Path, key: str, most: int = MOST_BYTES) -> Path:
    if not path.is_file():
        raise InputError(f"collect.{key}: there is no file {path}")
    if path.stat().st_size > most:
        raise InputError(f"collect.{key}: {path} is over the limit of {most // 10**6} MB")
    return path


def _read(path: Path, key: str, kind: str) -> str:
    advice = f"Save it as plain text in {kind}."
    if key == "consent":
        advice += " That can link a PDF: [Information sheet](sheet.pdf)"
    not_text = InputError(f"collect.{key}: {path} is not a {kind} file. {advice}")
    if _checked(path, key).suffix.lower() in OTHER_FORMATS:
        raise not_text
    try:
        return re.sub(r"\r\n?", "\n", decoded(f"collect.{key}: {path}", path.read_bytes()))
    except Unusable as error:
        raise (not_text if error.damaged else error) from None


def _placeholders(text: str) -> list[str]:
    return [it[1] for it in PLACEHOLDER.finditer(text)]


def _filled(text: str, numbers: Numbers, where: str, later: Collection[str] = ()) -> str:
    """With the design's numbers. The page fills the placeholders that are for `later`."""

    def value(match: re.Match[str]) -> str:
        name, one, several = match.groups()
        if name in later:
            return match[0]
        if name not in numbers:
            known = listing((f"{{{each}}}" for each in [*later, *numbers]), 20)
            raise InputError(
                f"{where} has the placeholder {{{name}}}, but can use only {known}. For a brace "
                "itself, write \\{."
            )
        noun = "" if one is None else f" {one if str(numbers[name]) == '1' else several}"
        return f"{numbers[name]}{noun}"

    return PLACEHOLDER.sub(value, text)


def _named_texts(path: Path) -> dict[str, str]:
    """All values are read as text, so that `No` stays a word."""
    advice = "Each line has a name and its text, such as: continue: Weiter"
    try:
        texts = yaml.load(_read(path, "texts", "YAML"), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"collect.texts: {path} is not valid YAML. {advice}\n{error}") from None
    if not isinstance(texts, dict):
        raise InputError(f"collect.texts: {path} has no texts. {advice}")
    if faulty := [name for name, it in texts.items() if not (it and isinstance(it, str))]:
        raise InputError(f"collect.texts: in {path}, give {listing(faulty)} a text, in quotes.")
    return texts


def _short_texts(collect: Collect, protocol: Protocol, numbers: Numbers) -> dict[str, str]:
    files = [Path(__file__).with_name("texts.yaml"), *protocol.folder.glob("texts/texts.yaml")]
    usual = {name: text for file in files for name, text in _named_texts(file).items()}
    own = collect.texts
    own = _named_texts(Path(own).expanduser()) if isinstance(own, str) else own
    if unknown := next((name for name in own if name not in usual), None):
        close = get_close_matches(unknown.lower(), usual, 1)
        hint = f" Did you mean `{close[0]}`?" if close else ""
        raise InputError(
            f"collect.texts: no text is named `{unknown}`.{hint} All are in {listing(files)}."
        )
    later = {name: set(_placeholders(text)) - set(numbers) for name, text in usual.items()}
    return {
        name: _filled(text, numbers, f"collect.texts.{name}", sorted(later[name]))
        for name, text in (usual | own).items()
    }


def _as_html(text: str, path: Path, key: str, site: Path | None) -> str:
    """With its pictures taken in. HTML in a file stays text."""
    from markdown_it import MarkdownIt  # which a run that builds no site is spared

    markdown = MarkdownIt("commonmark", {"html": False, "xhtmlOut": False}).enable("table")
    tokens = markdown.parse(text)
    for token in (inner for outer in tokens for inner in outer.children or ()):
        if token.type == "link_open":
            address = _linked(path, str(token.attrs["href"]), key, site)
            token.attrs |= {"href": address, "target": "_blank", "rel": "noopener noreferrer"}
        elif token.type == "image":
            token.attrs["src"] = _embedded(path, unquote(str(token.attrs["src"])), key)
    return markdown.renderer.render(tokens, markdown.options, {})


def _linked(text: Path, address: str, key: str, site: Path | None) -> str:
    """A PDF's address has its digest, so that a new version counts as a new text."""
    parts = urlsplit(address)
    if parts.scheme or parts.netloc or not parts.path:
        return address
    source = text.parent / unquote(parts.path)
    if source.suffix.lower() != ".pdf":
        if address.startswith("/"):  # another page of the study's own host
            return address
        raise InputError(
            f"collect.{key}: the link to {unquote(address)[:80]} would lead nowhere. Link a PDF "
            f"beside {text.name}, or an address that begins with https:// or mailto:"
        )
    name = re.sub(r"[^A-Za-z0-9.-]+", "_", source.name)
    inner = f"documents/{file_sha256(_checked(source, key, MOST_PDF_BYTES))[:8]}_{name}"
    if site:
        (site / "documents").mkdir(exist_ok=True)
        (site / inner).write_bytes(source.read_bytes())
    return parts._replace(path=inner).geturl()


def _embedded(text: Path, source: str, key: str) -> str:
    kind = mimetypes.guess_type(source)[0] or ""
    if "//" in source or not kind.startswith("image/"):
        raise InputError(
            f"collect.{key}: {source[:80]} must be a picture beside {text.name}, since the study "
            "loads nothing from other hosts"
        )
    content = _checked(text.parent / source, key).read_bytes()
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
