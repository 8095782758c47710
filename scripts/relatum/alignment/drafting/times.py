"""The response time, and its unit."""

import numpy as np

from relatum.alignment.drafting import words
from relatum.alignment.drafting.draft import Draft, some
from relatum.alignment.drafting.table import Codes, Rows, Table, combined, levels, steadiness

LONGEST_SECONDS, LONGEST_MS = 50, 60_000  # of a median


def guess_time(
    table: Table, who: Codes, item: Codes, responses: list[str], answered: Rows, draft: Draft
) -> None:
    own = [f"{each.rpartition('.')[0]}.rt" for each in responses]  # PsychoPy's, by keyboard
    if own[1:] and set(own) <= set(table.headers):
        draft.map("rt", own, "each keyboard has its own")
        draft.set("rt_unit", "s", "PsychoPy's unit")
        return
    found = [
        header
        for header in table.headers
        if header not in draft.headers()
        and header not in words.BOOKKEEPING
        and _may_be_times(table, header, combined([who, item]), answered)
    ]
    component = responses[0].rpartition(".")[0]

    def preference(header: str) -> tuple[object, ...]:
        is_beside = header.rpartition(".")[0] == component
        return header in words.TIME, header in words.DURATION, is_beside, -len(header)

    best = max(found, key=preference, default="")
    if best in words.TIME or best in words.DURATION:
        draft.map("rt", best, "by its name, and each answer has one")
    elif len(found) == 1:
        draft.map("rt", best, "the only number that varies from answer to answer as times do")
    else:
        if found:
            draft.offer("rt", best, f"if one of {some(found)} is the response time", "columns")
        return
    median = np.nanmedian(table.numbers(best)[answered])
    draft.set("rt_unit", "s" if median < LONGEST_SECONDS else "ms", f"the median is {median:.4g}")


def _may_be_times(table: Table, header: str, showings: Codes, answered: Rows) -> bool:
    """Unlike a clock they go down as often as up, and unlike a setting they follow no item."""
    codes = table.codes[header][answered]
    if levels(codes) < min(len(codes) / 4, 30):
        return False
    times = table.numbers(header)[answered]
    if (times > 0).mean() < 0.5 or not 0.05 < np.nanmedian(times) < LONGEST_MS:
        return False
    falls = (np.diff(times[times > 0]) < 0).mean()
    is_count = np.nanmedian(times) < LONGEST_SECONDS and not (times[times > 0] % 1).any()
    return bool(falls > 0.3 and not is_count and steadiness(showings[answered], codes) < 0.5)
