"""The parts of a sentence."""

from collections.abc import Iterable


def capital(text: str) -> str:
    """The text with a capital first letter, unless that is a symbol."""
    return text[:1].upper() + text[1:] if text[:1].isascii() and len(text) > 1 else text


def joined(parts: Iterable[str], last: str = "and") -> str:
    """A list in words, as in "a, b and c"."""
    *others, final = list(parts) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun, as in "2 people"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
