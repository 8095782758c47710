"""Make any label fit a figure: wrap it, and find a font that has its characters."""

import textwrap
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.text import Text
from noto_cjk_sans_jp_regular import FONT_PATH

from relatum.report.display import with_minus

FONT = "DejaVu Sans"
LETTERS_AN_INCH = 15.5  # at 8 points


@cache
def _ruler() -> FT2Font:
    """Our font at 8 points, scaled so that an average letter is 100 pixels wide."""
    font = FT2Font(font_manager.findfont(FONT))
    font.set_size(8, 100 * LETTERS_AN_INCH)
    return font


@cache
def _letters(character: str) -> float:
    """A character's width, in average letters. One that our font lacks is taken to be square."""
    if not _ruler().get_char_index(ord(character)):
        return 8 / 72 * LETTERS_AN_INCH
    return _ruler().load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 2**16 / 100


def breadth(text: str) -> float:
    """The width of a text's longest line, in average letters."""
    return max(sum(map(_letters, line)) for line in text.split("\n"))


def wrapped(text: str, letters: float, most_lines: int = 3) -> str:
    """The text in lines. If it is too long its middle goes, as labels often differ at the end."""
    if breadth(text) <= letters:
        return text
    tries = (_in_lines(text, width, most_lines) for width in range(int(1.3 * letters) + 2, 1, -1))
    return next((it for it in tries if breadth(it) <= letters), "…")


def _in_lines(text: str, width: int, most_lines: int) -> str:
    lines = [part for line in text.split("\n") for part in textwrap.wrap(line, width)]
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = ["…" + text.replace("\n", " ")[1 - width :]]
    return "\n".join(lines)


@cache
def _characters(file: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # a font that FreeType cannot read
        return frozenset(font_manager.get_font(file).get_charmap())
    return frozenset()


@cache
def _family_with(character: str) -> str | None:
    """Ours come first, so that a figure is the same on every machine."""
    if character.isspace() or ord(character) in _characters(font_manager.findfont(FONT)):
        return FONT
    fonts = font_manager.fontManager
    if not any(each.fname == str(FONT_PATH) for each in fonts.ttflist):
        fonts.addfont(str(FONT_PATH))
    upright = (it for it in fonts.ttflist if it.style == "normal" and "Last Resort" not in it.name)
    for each in sorted(
        upright, key=lambda it: (it.fname != str(FONT_PATH), it.weight != 400, it.name)
    ):
        if ord(character) in _characters(each.fname):
            return each.name
    return None


def readable(text: str) -> str:
    """The text with a code, not an empty box, for each character that no font has, and with
    real minus signs."""
    return "".join(it if _family_with(it) else f"<U+{ord(it):04X}>" for it in with_minus(text))


def choose_fonts(figure: Figure) -> None:
    """Give each text of a figure the fonts that have its characters."""
    for axes in figure.axes:  # which fills in their ticks' texts
        axes.get_xticklabels(), axes.get_yticklabels()
    for text in figure.findobj(Text):
        if not (content := with_minus(text.get_text())).isascii():
            text.set_text(readable(content))
            text.set_fontfamily(
                list(dict.fromkeys([FONT, *filter(None, map(_family_with, content))]))
            )
