"""The most that a data set may hold. docs/reading.md states these."""

from pathlib import Path

from relatum.core.errors import InputError

MOST_BYTES = 300_000_000  # of one file
MOST_WORKBOOK_BYTES = 30_000_000
MOST_EXPORT_BYTES = 2_000_000_000  # of all files, with archives unpacked
MOST_FILES = 100_000
MOST_EXPORT_ROWS = 8_000_000  # with those that are no trials
MOST_ROWS = 2_000_000  # trials
MOST_PARTICIPANTS = 20_000
MOST_BLOCKS = 200
MOST_ITEMS = 1000  # of one participant
MOST_CELLS = 200  # of the between factors
MOST_WITHIN_CELLS = 1000


def check_sizes(source: str, files: list[Path]) -> None:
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
            advice = ". A CSV file may be larger" * (limit == MOST_WORKBOOK_BYTES)
            raise InputError(
                f"{name} has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB{advice}"
            )
