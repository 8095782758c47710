"""E-Prime's text log: a header, and then a frame of `name: value` lines for each procedure run.

A frame is logged when it ends, so a block's frame comes after those of its trials. Each frame
becomes a row, with the values of the header and of the frames that enclose it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from relatum.data.formats.json_rows import Record, as_rows
from relatum.data.parsing.sheets import Rows
from relatum.data.parsing.text import Unusable

START = "*** Header Start ***"
LEVELS = ("Session", "Block", "Trial", "SubTrial")  # as E-DataAid names them
ANSWER = re.compile(r"\.(RESP|CRESP|ACC|RT)$")  # which belongs to its own frame alone


@dataclass
class Frame:
    level: int
    line: int
    values: Record = field(default_factory=dict)


def is_log(text: str) -> bool:
    return text[:1000].lstrip().startswith(START)


def log_parts(name: str, text: str) -> Iterator[Rows]:
    """The rows of each log in the file, numbered by the line where their frame starts."""
    for header, *frames in _logs(name, text):
        enclosing: list[Frame] = []
        records = []
        for frame in reversed(frames):
            enclosing = [each for each in enclosing if each.level < frame.level]
            records.append(_with_outer(frame, [header, *enclosing]))
            enclosing.append(frame)
        yield as_rows(records[::-1], [frame.line for frame in frames])


def _logs(name: str, text: str) -> list[list[Frame]]:
    """Each is its header and its frames. A last frame that was cut short is left out."""
    logs: list[list[Frame]] = []
    level, frame = 1, None
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        key, colon, value = line.partition(":")
        if line == START:
            logs.append([])
            frame = Frame(1, number)
        elif line == "*** LogFrame Start ***":
            frame = Frame(level, number)
        elif line in ("*** Header End ***", "*** LogFrame End ***") and frame:
            logs[-1].append(frame)
            frame = None
        elif frame and colon:
            frame.values[key] = value.strip()
        elif key == "Level" and value.strip().isdecimal():
            level = int(value)
    if not all(logs):
        raise Unusable(name, "is an E-Prime log that ends in its header", damaged=True)
    return logs


def _with_outer(frame: Frame, enclosing: list[Frame]) -> Record:
    """Where two levels have a name, the outer one's becomes, for example, Procedure[Block]."""
    record = dict(frame.values)
    for outer in reversed(enclosing):
        level = LEVELS[outer.level - 1] if outer.level <= len(LEVELS) else f"LogLevel{outer.level}"
        for key, value in outer.values.items():
            if not ANSWER.search(key) and record.setdefault(key, value) != value:
                record[f"{key}[{level}]"] = value
    return record
