"""Tables in memory, to and from the form that they would have in a file."""

import io
from pathlib import PurePosixPath

import pandas as pd

from relatum.core.errors import InputError
from relatum.core.tables import read_table
from relatum.data.formats.documents import Document
from relatum.data.info import DatasetInfo
from relatum.notebook.messages import FRAME


def _as_cells(column: pd.Series) -> pd.Series:
    """pandas turns whole numbers into floats beside a NaN, and 7.0 would be another id than 7."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype == object:
        column = column.astype(object).infer_objects()
    if pd.api.types.is_float_dtype(column):
        given = column.dropna()
        return (
            column.astype("Int64") if ((given % 1 == 0) & (given.abs() < 2**53)).all() else column
        )
    return column


def as_document(frame: pd.DataFrame) -> Document:
    """The frame as a CSV file. The levels of its index that have names are columns too."""
    if frame.columns.nlevels > 1:
        raise InputError("The DataFrame has several levels of columns. Give each column one name.")
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = (frame.reset_index(levels) if levels else frame).reset_index(drop=True)
    cells = pd.concat([_as_cells(it) for _, it in frame.items()] or [frame], axis=1)
    content = cells.to_csv(index=False, lineterminator="\n").encode("utf-8-sig", "replace")
    return Document(FRAME, PurePosixPath("DataFrame.csv"), lambda: content)


def as_stored(table: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """A table with the label and the types that it has once a job has written it."""
    table = table.assign(simulated=True) if about.simulated else table
    return read_table(io.StringIO(table.to_csv(index=False)), about.text_columns)
