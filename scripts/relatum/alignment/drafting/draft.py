"""The lines of a data set's config, each with its reason, and their text."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from relatum.alignment.data.advice import flow
from relatum.core.errors import listing
from relatum.core.schema import as_list

WIDTH, INDENT = 100, " " * 6
GUESSES = (
    "Every line is a guess, so read it with its reason. A line that is commented out is for you "
    "to decide. `relatum check` shows what would be read, and docs/config.md lists every key."
)
UNKNOWN = "YOUR HEADER"
COLUMNS = ("participant", "item", "target", "response", "buttons", "rt", "block", "trial")
KEYS = (
    *("trials", "columns", "keep", "labels", "options", "response_is", "click", "rt_unit"),
    *("block_size", "between", "within"),
)


@dataclass(frozen=True)
class Line:
    section: str  # such as `columns`, or none
    key: str
    value: object
    why: str
    is_set: bool  # or only offered, as a comment


@dataclass
class Draft:
    program: str
    lines: list[Line] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # what a run cannot do without

    def set(self, key: str, value: object, why: str, section: str = "") -> None:
        self.lines.append(Line(section, key, value, why, True))

    def offer(self, key: str, value: object, why: str, section: str = "") -> None:
        self.lines.append(Line(section, key, value, why, False))

    def map(self, column: str, headers: str | list[str] | None, why: str) -> None:
        is_one = isinstance(headers, list) and len(headers) == 1
        self.set(column, as_list(headers)[0] if is_one else headers, why, "columns")

    def ask(self, column: str, what: str) -> None:
        self.missing.append(column)
        self.offer(column, UNKNOWN, f"NEEDED, and could not be told: {what}", "columns")

    def section(self, name: str) -> dict[str, object]:
        return {it.key: it.value for it in self.lines if it.section == name and it.is_set}

    def headers(self) -> frozenset[str]:
        """Those that have a part already."""
        mapped = (it for each in self.section("columns").values() if each for it in as_list(each))
        return frozenset((*map(str, mapped), *self.section("keep")))

    def text(self, name: str) -> str:
        groups: dict[str, list[Line]] = {key: [] for key in KEYS}
        for line in self.lines:
            groups.setdefault(line.section or line.key, []).append(line)
        groups["columns"].sort(key=lambda it: _place(it.key.removesuffix("_x")))
        body = [text for lines in groups.values() if lines for text in _group(lines)]
        heading = f"Drafted from {self.program}. {GUESSES}"
        top = [*_comment(heading, ""), "alignment:", "  datasets:", f"    {flow(name)}:"]
        return "\n".join([*top, *body]) + "\n"


def some(values: Iterable[str], most: int = 4) -> str:
    """A few of the user's values or headers, for a comment."""
    return listing((it if len(it) <= 40 else f"{it[:37]}..." for it in values), most)


def _place(column: str) -> int:
    return COLUMNS.index(column) if column in COLUMNS else len(COLUMNS)


def _group(lines: list[Line]) -> Iterator[str]:
    section = lines[0].section
    if section:
        yield f"{INDENT}{'' if any(it.is_set for it in lines) else '# '}{section}:"
    for line in lines:
        indent = INDENT + "  " * bool(section)
        entry = f"{indent}{'' if line.is_set else '# '}{flow(line.key)}: {flow(line.value)}"
        if len(whole := f"{entry}  # {_printable(line.why)}") <= WIDTH:
            yield whole
        else:
            yield from (*_comment(line.why, indent), entry)


def _printable(text: str) -> str:
    """Any other character could end a comment, or is none that YAML allows."""
    return " ".join("".join(it if it.isprintable() else " " for it in text).split())


def _comment(text: str, indent: str) -> list[str]:
    lines = textwrap.wrap(_printable(text), WIDTH - len(indent) - 2, break_on_hyphens=False)
    return [f"{indent}# {line}" for line in lines]
