"""Tables for a manuscript. They need the booktabs package, and compile with any engine."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator

import pandas as pd

from relatum.report.display import with_minus
from relatum.report.section import Table
from relatum.report.tables import is_numeric

OPENING = r"""% Needs \usepackage{booktabs}.
% A character that pdfLaTeX may lack is \relatumchar{its code}{itself}, and prints as its code.
% With a font that has them, put this before the tables: \newcommand{\relatumchar}[2]{#2}
\providecommand{\relatumchar}[2]{{\scriptsize U+#1}}
"""
PAGE_LINES = 38  # of one table with its caption; a longer one runs on in further tables
LINE_LETTERS = 84  # at \footnotesize, in the text of an article
SHORTEST_COLUMN = 9
SYMBOLS = {"F": "$F$", "p": "$p$", "n": "$n$"}
GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi _ pi rho
    varsigma sigma tau upsilon phi chi psi omega""".split()  # noqa: SIM905
CAPITALS = ("gamma", "delta", "theta", "lambda", "xi", "pi", "sigma", "phi", "psi", "omega")
ESCAPES = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "`": "`{}"}
    | {"[": "{[}", "*": "{*}"}  # these would join the \\ before them
    | {"×": r"$\times$", "−": "$-$", "–": "--", "±": r"$\pm$", "→": r"$\to$", "…": r"\dots{}"}
    | {"²": "$^2$", "₁": "$_1$", "₂": "$_2$", "ₚ": "$_p$", "ß": r"\ss{}", "ø": r"\o{}"}
    | {chr(ord("α") + i): rf"$\{name}$" for i, name in enumerate(GREEK) if name != "_"}
    | {chr(ord("Α") + GREEK.index(name)): rf"$\{name.capitalize()}$" for name in CAPITALS}
)
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def _character(character: str) -> str:
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if character in ESCAPES:
        return ESCAPES[character]
    if not character.isprintable():
        return " "
    if letter.isascii() and len(marks) == 1 and marks[0] in ACCENTS:
        return rf"\{ACCENTS[marks[0]]}{{{letter}}}"
    return (
        character
        if character.isascii()
        else rf"\relatumchar{{{ord(character):04X}}}{{{character}}}"
    )


def escaped(text: str, longest: int = 19) -> str:
    """Text as LaTeX, with real minus signs. A word past the `longest` may break anywhere."""
    text = with_minus(unicodedata.normalize("NFC", text))
    parts = re.split(rf"(\S{{{longest + 1},}}|[^\x00-\u2e7f]+)", text)
    joined = (
        (r"\allowbreak{}" if i % 2 else "").join(map(_character, it)) for i, it in enumerate(parts)
    )
    return "".join(joined).replace("$$", "")


def _cell(text: str, width: int) -> str:
    """An interval that does not fit beside its value goes below it."""
    value, interval = [*re.split(r"( \[[-\d.,–% ]+\])$", text), ""][:2]
    joint = r"\\" if interval and len(text) > width else ""
    return escaped(value, min(width, 19)).replace(r"d\_z =", "$d_z$ =") + joint + escaped(interval)


def latex_tables(tables: Iterable[Table], label: str = "") -> str:
    """The tables as one LaTeX file. `label` ends each caption."""
    parts = (part for each in tables if len(each.shown) for part in _parts(each, label))
    return "\n".join([OPENING, *parts])


def _length(text: str) -> int:
    return sum(6 if "relatumchar" in _character(each) else 1 for each in text)


def _lines(text: str, width: int) -> int:
    return max(len(textwrap.wrap(text, width)), -(-_length(text) // width), 1)


def _widths(table: pd.DataFrame, lengths: pd.DataFrame) -> list[int]:
    """In letters. Headings wrap, and then the widest columns of words until the table fits."""
    words = [max(map(_length, name.split()), default=1) for name in table]
    widths = [max(word, int(most)) for word, most in zip(words, lengths.max(), strict=True)]
    while sum(widths) + 2 * len(widths) > LINE_LETTERS and max(widths) > SHORTEST_COLUMN:
        widths[widths.index(max(widths))] -= 1
    return widths


def _parts(table: Table, label: str) -> Iterator[str]:
    cells = table.shown
    lengths = cells.map(_length)
    widths = _widths(cells, lengths)
    room = max(sum(widths) + 2 * len(widths), LINE_LETTERS)
    sides = ["raggedleft" if is_numeric(each) else "raggedright" for _, each in cells.items()]

    def line(texts: Iterable[str]) -> str:
        return (
            " & ".join(rf"\{side} {it}" for side, it in zip(sides, texts, strict=True))
            + r" \tabularnewline"
        )

    columns = "".join(rf"p{{{(width + 0.6) / room:.3f}\linewidth}}" for width in widths)
    header = line(SYMBOLS.get(name, escaped(name)) for name in cells)
    heights = pd.Series([max(map(_lines, row, widths)) for row in cells.to_numpy()])
    most = PAGE_LINES - _lines(f"{table.title} {table.note}", LINE_LETTERS * 2 // 3)
    for number, rows in cells.groupby(((heights.cumsum() - 1) // most).to_numpy()):
        caption = f"{table.title}{' (continued)' if number else ''}. {table.note} {label}"
        yield "\n".join(
            [
                *(r"\begin{table}[htbp]", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"),
                rf"\caption{{{escaped(' '.join(caption.split()))}}}",
                *(rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", header, r"\midrule"),
                *(line(map(_cell, row, widths)) for row in rows.to_numpy()),
                *(r"\bottomrule", r"\end{tabular}", r"\end{table}"),
                r"\clearpage" if heights.sum() > most else "",  # or floats would pile up
            ]
        )
