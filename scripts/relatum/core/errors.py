"""The error that a user can put right."""

from collections.abc import Iterable


class InputError(Exception):
    """A fault in the user's config, data or model. It is shown without a traceback."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Join names for a message, counting those past the first few."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
