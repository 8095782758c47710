"""What became of every file and row of a data set."""

from dataclasses import dataclass, field


@dataclass
class Account:
    files: int = 0
    set_aside: dict[str, list[str]] = field(default_factory=dict)  # files, by why
    rows: int = 0
    dropped: dict[str, int] = field(default_factory=dict)  # rows, by why
    notes: list[str] = field(default_factory=list)  # what was assumed
    warnings: list[str] = field(default_factory=list)  # what may be wrong

    def drop(self, reason: str, rows: int) -> None:
        if rows:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(rows)
