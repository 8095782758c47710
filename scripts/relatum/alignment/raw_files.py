"""Where the authors' raw logs are."""

from pathlib import Path

PAPER_NODES = ("95md4", "v8adf")  # on OSF: as the paper cites it, and as its README links it
RAW_FILES = ("all_assignments.csv", "all_events.csv", "all_maps.csv")


def raw_files(folder: Path) -> list[Path]:
    """The three logs in a folder."""
    return [folder / name for name in RAW_FILES]
