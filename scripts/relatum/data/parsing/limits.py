"""The most that one file may hold. docs/reference/exports.md states these."""

MOST_BYTES = 300_000_000  # of one file
MOST_LINE = 20_000_000  # characters, in a table. Lines of half as many always pass
MOST_WORKBOOK_BYTES = 30_000_000
MOST_EXPORT_ROWS = 8_000_000  # with those that are no trials
