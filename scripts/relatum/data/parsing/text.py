"""From a file's bytes to its text."""

import unicodedata

from relatum.core.errors import InputError


class Unusable(InputError):
    """A file that gives no table. Among others it is set aside, and alone it is refused."""

    def __init__(self, name: str, reason: str, advice: str = "", damaged: bool = False) -> None:
        super().__init__(f"{name} {reason}. {advice}".strip())
        self.reason, self.advice, self.damaged = reason, advice, damaged


def composed(text: str) -> str:
    """An accent is part of its letter, however it was typed."""
    return unicodedata.normalize("NFC", text)


def decoded(name: str, content: bytes) -> str:
    from bs4 import UnicodeDammit  # which the start of every run is spared

    text = (
        content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    )
    if not text or text.isspace():
        raise Unusable(name, "is empty")
    if "\0" in text:
        raise Unusable(name, "is not a text table", "Save it as CSV or xlsx.", damaged=True)
    return composed(text.replace("\ufeff", ""))  # files that were joined have several
