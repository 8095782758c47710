"""Our own CSV tables. Users' text goes in and comes out verbatim."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd

from relatum.core.stored import atomic

Tables = dict[str, pd.DataFrame]  # by file name, without its ending

# Columns that hold names, even when those look like numbers or like "NA".
TEXT = (
    "participant",
    "item",
    "response",
    "gender",
    "model",
    "generator",
    "condition",
    "factor",
    "alignment",
    "subject",
    *("effect", "contrast", "by", "level", "block_name"),
    *("parameter", "at", "other", "leader", "most_moved", "runner_up"),
)


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV file, whole or not at all."""
    with atomic(path) as partial:
        table.to_csv(partial, index=False, lineterminator="\n")


def read_table(
    path: Path | IO[str], text: Iterable[str] = (), numbers: Iterable[str] = ()
) -> pd.DataFrame:
    """The user's own columns are named in `text` or `numbers`, whatever ours of that name hold."""
    return pd.read_csv(
        path,
        dtype=dict.fromkeys([*TEXT, *text], "str") | dict.fromkeys(numbers, "float"),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
        low_memory=False,
    )
