"""Response times. They keep the unit of the file."""

import numpy as np
import pandas as pd

from relatum.data.advice import line
from relatum.data.problems import Problems, parse_numbers

LONGEST_SECONDS, SHORTEST_MS = 30, 100  # of all but a stray time


def parse_times(table: pd.DataFrame, problems: Problems) -> None:
    """Only an answer has a time."""
    if "rt" not in table:
        return
    table["rt"] = table["rt"].where((table["response_x"] != "") & (table["kind"] != "observe"), "")
    if not parse_numbers(table, ["rt"], problems).all():
        problems.lines.append(f"  To read no times, add{problems.columns_line({'rt': None})}")
    if negative := (table["rt"] < 0).sum():
        problems.account.notes.append(f"{negative:,} negative response times count as missing.")
    times = table["rt"] = table["rt"].where(table["rt"] >= 0, np.nan)
    if limit := problems.reading.rt_seconds_below:
        table["rt"] = times.mask(times < limit, (1000 * times).round(9))
        problems.account.notes.append(f"{(times < limit).sum():,} times were turned into ms.")
    elif _mix_units(table[times > 0]):
        first = table[(times > 0) & (times < LONGEST_SECONDS)].iloc[0]
        problems.ask(
            "times",
            f"{problems.header('rt')} seems to mix seconds and milliseconds. Its times go up to "
            f"{times.max():g}, and {first['file']}, row {first['row']} has {first['rt']:g}. To "
            f"turn the seconds into milliseconds, add{line('rt_seconds_below', LONGEST_SECONDS)}",
            "If all have one unit",
        )


def _mix_units(timed: pd.DataFrame) -> bool:
    """Whether times fall in two heaps about a thousandfold apart. The smaller must be more than
    strays: a twentieth of all, or most of someone's file or block."""
    times = timed["rt"]
    low, high = times < LONGEST_SECONDS, times >= SHORTEST_MS
    if not times[high].median() > 200 * times[low].median():
        return False
    fewer = min(low, high, key=np.sum)
    own = fewer.groupby(
        [column for _, column in timed.filter(["participant", "file", "block"]).items()]
    )
    return bool(fewer.mean() >= 0.05 or ((own.mean() > 0.5) & (own.size() >= 3)).any())
