"""Column names as people type them."""

import re


def canonical(header: str) -> str:
    """A header as typed, reduced to what matters, so that "Target X" is `target_x`."""
    return re.sub(r"[\s_]+", "_", header.strip().casefold())
