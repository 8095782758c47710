"""The lines of a data set's config, each with its reason, and their text."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from relatum.core.errors import listing
from relatum.core.schema import as_list
from relatum.data.advice import flow
from relatum.data.reading import NEEDED, unsettled

WIDTH, INDENT = 100, " " * 4
GUESSES = (
    f"Read each line with its reason, and replace each {NEEDED}. A line that is commented out is "
    "for you to decide. `relatum check` shows what would be read, and `relatum manual config` "
    "lists every key."
)
COLUMNS = (
    "participant",
    "item",
    "target",
    "response",
    "correct",
    "reward",
    "buttons",
    "rt",
    "block",
    "trial",
)
KEYS = (
    *("trials", "header", "columns", "keep", "labels", "options", "response_is", "rt_unit"),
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
    """A data set's config in the making. Of the files' values it shows only options and screens."""

    program: str
    lines: list[Line] = field(default_factory=list)

    def set(self, key: str, value: object, why: str, section: str = "") -> None:
        self.lines.append(Line(section, key, value, why, True))

    def offer(self, key: str, value: object, why: str, section: str = "") -> None:
        self.lines.append(Line(section, key, value, why, False))

    def map(self, column: str, headers: str | list[str] | None, why: str) -> None:
        is_one = isinstance(headers, list) and len(headers) == 1
        self.set(column, as_list(headers)[0] if is_one else headers, why, "columns")

    def ask(self, column: str, what: str, candidates: list[str]) -> None:
        among = f". Candidates: {some(candidates, 20)}" if candidates else ""
        self.set(column, NEEDED, what + among, "columns")

    def values(self) -> dict[str, object]:
        """The keys that are set."""
        sections = dict.fromkeys(it.section for it in self.lines if it.section and it.is_set)
        return self.section("") | {name: self.section(name) for name in sections}

    @property
    def missing(self) -> list[str]:
        return unsettled(self.values())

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
        top = [*_comment(heading, ""), "datasets:", f"  {flow(name)}:"]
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
