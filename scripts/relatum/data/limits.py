"""The most that a data set may hold. docs/reference/exports.md states these."""

from pathlib import Path

from relatum.core.errors import InputError, listing
from relatum.data.parsing.limits import MOST_BYTES, MOST_WORKBOOK_BYTES

MOST_EXPORT_BYTES = 2_000_000_000  # of all files, with archives unpacked
MOST_COMPRESSION = 200  # of a large file in an archive. Trials shrink to a fiftieth at best
MOST_FILES = 100_000
MOST_ROWS = 2_000_000  # trials
MOST_PARTICIPANTS = 20_000
MOST_BLOCKS = 200
MOST_ITEMS = 1000  # of one participant
MOST_CELLS = 200  # of the between factors
MOST_WITHIN_CELLS = 1000


def check_sizes(source: str, files: list[Path]) -> None:
    """Refuse files that are absent or too large, before any is read."""
    if missing := [file for file in files if not file.is_file()]:
        raise InputError(f"there is no file {listing(missing)} (paths start at {Path.cwd()})")
    sizes = {file: file.stat().st_size for file in files}
    by_suffix = {
        ".xlsx": MOST_WORKBOOK_BYTES,
        ".zip": MOST_EXPORT_BYTES,
        ".jrzip": MOST_EXPORT_BYTES,
    }
    found = [
        (str(it), size, by_suffix.get(it.suffix.lower(), MOST_BYTES)) for it, size in sizes.items()
    ]
    for name, size, limit in [*found, (source, sum(sizes.values()), MOST_EXPORT_BYTES)]:
        if size > limit:
            advice = ". A CSV file may be larger" if limit == MOST_WORKBOOK_BYTES else ""
            raise InputError(
                f"{name} has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB{advice}"
            )
