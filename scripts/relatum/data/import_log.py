"""What became of every file and row of a data set."""

from dataclasses import dataclass, field

OVERVIEWS = ("reading.txt", "exclusions.txt")  # the files that say it in words
NOTE = "Note: "  # opens some of their lines


@dataclass
class ImportLog:
    """What became of each file and row, and what was assumed."""

    files: int = 0  # those that trials were read from
    set_aside: dict[str, list[str]] = field(default_factory=dict)  # files, by why
    rows: int = 0
    dropped: dict[str, int] = field(default_factory=dict)  # rows, by why
    notes: list[str] = field(default_factory=list)  # what was assumed
    unfittable: str = ""  # why no model may be fitted until the config says more
    planned: tuple[int, int] | None = None  # blocks, and choices in each, if the design is known

    def drop(self, reason: str, rows: int) -> None:
        if rows:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(rows)

    def put_aside(self, reason: str, file: str) -> None:
        self.set_aside.setdefault(reason, []).append(file)
