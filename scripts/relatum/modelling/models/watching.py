"""Which parts of its task a model reads."""

from typing import Any

from relatum.modelling.interface import Task


def watched(task: Task) -> tuple[Task, set[str]]:
    """The same task, and a set that gains the name of whatever is read from it."""
    read: set[str] = set()

    class Watched(Task):
        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    copy = Watched(**vars(task))
    read.clear()
    return copy, read
