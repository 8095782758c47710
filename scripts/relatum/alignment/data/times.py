"""Response times. They keep the unit of the file."""

import numpy as np
import pandas as pd

from relatum.alignment.data.problems import Problems, parse_numbers


def parse_times(table: pd.DataFrame, problems: Problems) -> None:
    """Only an answer has a time. A column that the config does not name never stops a run."""
    if "rt" not in table:
        return
    table["rt"] = table["rt"].where((table["response_x"] != "") & (table["kind"] != "observe"), "")
    own = Problems(problems.what, problems.reading)
    own.headers = problems.headers
    times = table[["participant", "file", "row", "rt"]].copy()
    parse_numbers(times, ["rt"], own)
    if own.lines and "rt" not in problems.reading.columns:
        problems.account.warnings.append(f"Response times were left out: {own.lines[0]}.")
        del table["rt"]
        return
    problems.lines += own.lines
    if negative := (times["rt"] < 0).sum():
        problems.account.notes.append(f"{negative:,} negative response times count as missing.")
    table["rt"] = times["rt"].where(times["rt"] >= 0, np.nan)
    typical = table["rt"].groupby(table["participant"]).median()
    if typical.max() > 100 * typical.min() > 0:
        problems.account.warnings.append(
            f"The median response time is {typical.min():g} for {typical.idxmin()} and "
            f"{typical.max():g} for {typical.idxmax()}. Are some in seconds and some in ms?"
        )
