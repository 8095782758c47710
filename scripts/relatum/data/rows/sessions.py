"""The order of a person's runs, and the session of each.

A run is a person's rows from one file, session and day. Runs go in the order of their sessions,
trial numbers, dates or blocks, and never in that of their files' names.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data import names
from relatum.data.advice import line
from relatum.data.cells import folded, is_absent, recoded
from relatum.data.formats.documents import JATOS_RESULT
from relatum.data.parsing.dates import moments
from relatum.data.reading import NEEDED
from relatum.data.rows.export import Export
from relatum.data.rows.participants import differing_words, has_word

NEW_DAY = 6 * 3600  # seconds without a trial
NUMBERED = re.compile(r"(\D*)(\d{1,4})(\.0)?")  # such as 2, day2 or ses-02
Span = tuple[float, float]  # from the lowest to the highest


@dataclass
class Run:
    who: str
    label: str  # of its session, as the files have it
    file: str
    owner: PurePosixPath
    row: int  # its first
    moments: tuple[float, float]  # its start, with the date read day first and month first
    day: int  # among this person's
    trials: Span
    blocks: Span
    session: int = 1
    part: int = 0  # where it is usual for a session to have several runs
    turn: int = 0  # among this person's runs


def label_sessions(export: Export) -> None:
    """Give each row the `session` that the config or the files name, or an empty one."""
    text, reading = export.text, export.problems.reading
    if reading.sessions:
        text["session"] = _from_paths(export, reading.sessions)
    elif "session" not in text:
        text["session"] = "" if "session" in reading.columns else _from_header(export)
    labels = recoded(text["session"], lambda it: "" if is_absent(it) else it)
    known = labels.mask(labels == "").groupby([text["participant"], text["file"]])
    text["session"] = known.ffill().fillna(known.bfill()).fillna("").astype(object)


def _from_paths(export: Export, words: list[str]) -> pd.Series:
    def word(file: str) -> str:
        path = str(export.files[file].document.relative)
        if len(found := [each for each in words if has_word(path, each)]) != 1:
            export.problems.refuse(f"{file} must have one of the words that `sessions` lists")
        return found[0]

    return recoded(export.text["file"], word)


def _from_header(export: Export) -> pd.Series:
    """A column named `day` may be a stimulus, so it counts only if it comes in stretches."""
    who = export.text["participant"]
    if (sessions := export.clue(names.SESSION)).groupby(who).nunique().max() > 1:
        return sessions
    days = export.clue(names.DAY)
    stretches = (days != days.groupby(who).shift()).groupby(who).sum()
    return days if stretches.eq(days.groupby(who).nunique()).all() else sessions


def order_runs(export: Export) -> None:
    """Sort the rows, and add their `session`, their run's `turn` among the person's, and its
    `sitting`, which numbers the study's sessions and their parts."""
    text, problems = export.text, export.problems
    runs, of_row = _runs(export)
    people = _grouped(runs, "who")
    numbers = _session_numbers(runs, problems.reading.sessions)
    sessions = {who: _grouped(own, "label") for who, own in people.items()}
    usual = _usual_count([len(it) for own in sessions.values() for it in own.values()])
    for own in sessions.values():
        ordered = [_parts(each, usual, export) for each in own.values()]
        ordered = _sessions_in_order(ordered, numbers, export)
        for turn, run in enumerate(run for each in ordered for run in each):
            run.turn = turn
    problems.raise_any()
    if max(map(len, sessions.values())) > 1:
        _number_sessions(people, numbers)
    else:
        for run in runs:
            run.session, run.part = run.part + 1, 0
    labels = text["session"]
    sittings = sorted({(run.session, run.part) for run in runs})
    by_run = [(it.session, sittings.index((it.session, it.part)), it.turn) for it in runs]
    text[["session", "sitting", "turn"]] = np.array(by_run)[of_row]
    if "session" in problems.reading.factor_names():  # whose levels are the user's own
        text["session"] = labels if labels.nunique() > 1 else text["session"].map(str)
    export.text = text.sort_values("turn", kind="stable")


def _grouped(runs: Iterable[Run], field: str) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[getattr(run, field)].append(run)
    return groups


def _runs(export: Export) -> tuple[list[Run], np.ndarray]:
    """The runs, and the number of each row's."""
    text = export.text
    owners = {name: file.document.owner for name, file in export.files.items()}
    rows = text[["participant", "file", "row", "restart"]].join(_moments(export))
    rows["label"] = recoded(text["session"], folded)
    rows["owner"] = text["file"].map(
        dict(zip(owners, pd.factorize(pd.Series(owners))[0], strict=True))
    )
    by_time = rows.sort_values("moment", kind="stable")
    is_new_day = by_time.groupby("participant")["moment"].diff() > NEW_DAY
    rows["day"] = is_new_day.groupby(by_time["participant"]).cumsum()
    for name in ("trial", "block"):
        rows[name] = recoded(text[name], _number, float) if name in text else np.nan
    groups = rows.groupby(["participant", "label", "owner", "restart", "day"], sort=False)
    summary = groups.agg(
        file=("file", "first"),
        row=("row", "first"),
        day_first=("moment", "min"),
        month_first=("rival", "min"),
        **{f"{end}_{it}": (it, end) for it in ("trial", "block") for end in ("min", "max")},
    )
    runs = [
        Run(
            who, label, file, owners[file], row, (one, other), day, tuple(ends[:2]), tuple(ends[2:])
        )
        for (who, label, _, _, day), file, row, one, other, *ends in summary.itertuples()
    ]
    return runs, groups.ngroup().to_numpy()


def _number(text: str) -> float:
    found = NUMBERED.fullmatch(text)
    return float(found[2]) if found and not found[1] else np.nan


def _moments(export: Export) -> pd.DataFrame:
    """Each row's `moment`, from the first source that has dates. The `rival` is another reading."""
    text = export.text
    stems = recoded(text["file"], lambda it: "" if "jatos" in it else PurePosixPath(it).name)
    for source in (text["session"], *map(export.clue, names.DATES), stems):
        codes, dates = pd.factorize(source)
        readings = np.array([moments(each) for each in dates])
        counts = np.isfinite(readings).sum(axis=0)
        if counts.any():
            fullest = np.flatnonzero(counts == counts.max())[[0, -1]]
            found = pd.DataFrame(readings[codes][:, fullest], text.index, ["moment", "rival"])
            own = found.groupby([text["participant"], text["file"]])
            return own.ffill().fillna(own.bfill())
    return pd.DataFrame(np.nan, text.index, ["moment", "rival"])


def _session_numbers(runs: list[Run], listed: list[str] | None) -> dict[str, int]:
    """By label, if the labels themselves give an order."""
    if listed:
        return {folded(word): number for number, word in enumerate(listed, 1)}
    found = {run.label: NUMBERED.fullmatch(run.label) for run in runs}
    stems = {each and each[1] for each in found.values()}
    return {it: int(each[2]) for it, each in found.items() if each and len(stems) == 1}


def _usual_count(counts: list[int]) -> int:
    """The most runs that half of all sessions have, and at least two of them."""
    enough = max(2, (len(counts) + 1) // 2)
    return sorted(counts, reverse=True)[enough - 1] if len(counts) >= enough else 1


def _by_spans(runs: list[Run], spans: list[Span]) -> list[Run] | None:
    """In order, if the spans do not overlap."""
    if np.isnan(spans).any() or any(a[1] >= b[0] for a, b in pairwise(sorted(spans))):
        return None
    return [runs[i] for i in np.argsort([low for low, _ in spans])]


def _by_date(runs: list[Run]) -> list[Run] | None:
    one, other = (_by_spans(runs, [(it.moments[i],) * 2 for it in runs]) for i in (0, 1))
    return one if one == other else None


def _in_order(runs: list[Run]) -> list[Run] | None:
    """JATOS numbers its results as they begin, and the rows of one file are as they came."""
    serials = [it.owner.name if JATOS_RESULT.fullmatch(it.owner.name) else "0" for it in runs]
    return (
        _by_spans(runs, [it.trials for it in runs])
        or _by_date(runs)
        or _by_spans(runs, [it.blocks for it in runs])
        or _by_spans(runs, [(int(it.rpartition("_")[2]),) * 2 for it in serials])
        or (runs if len({it.owner for it in runs}) == 1 else None)
    )


def _parts(runs: list[Run], usual: int, export: Export) -> list[Run]:
    """The runs of one session in order. Their numbers may run on, or else they must be as many as
    other people's."""
    if len(runs) == 1:
        return runs
    problems = export.problems
    run_on = any(_by_spans(runs, [getattr(it, key) for it in runs]) for key in ("trials", "blocks"))
    if len(runs) > usual and not run_on:
        _refuse_extra(runs, export)
    ordered = _in_order(runs) or _refuse_unordered(runs, export)
    if usual > 1:
        days = sorted({run.day for run in runs})
        for place, run in enumerate(ordered):
            run.part = days.index(run.day) if run_on else min(place, usual - 1)
    problems.raise_any()
    return ordered


def _sessions_in_order(
    sessions: list[list[Run]], numbers: dict[str, int], export: Export
) -> list[list[Run]]:
    firsts = {each[0].label: each for each in sessions}
    starts = [each[0] for each in sessions]
    if len(sessions) == 1:
        return sessions
    if not numbers:
        return [firsts[it.label] for it in _in_order(starts) or _refuse_unordered(starts, export)]
    starts.sort(key=lambda it: numbers[it.label])
    problems = export.problems
    is_decided = problems.reading.sessions or "session" in problems.reading.columns
    if not is_decided and _by_date(starts) not in (None, starts):
        problems.refuse(
            f"the session numbers of {starts[0].who!r} are not in the order of their dates, in "
            f"{_places(starts)}. Name the column that is right, in"
            + problems.columns_line({"session": NEEDED})
        )
    return [firsts[it.label] for it in starts]


def _number_sessions(people: dict[str, list[Run]], numbers: dict[str, int]) -> None:
    """Whoever missed a session keeps the study's numbers for the others, if all share labels."""
    orders = [
        list(dict.fromkeys(it.label for it in sorted(own, key=lambda it: it.turn)))
        for own in people.values()
    ]
    study = sorted(numbers, key=numbers.__getitem__) or max(orders, key=len)
    ranks = dict(
        zip(study, pd.factorize(pd.Series([numbers.get(it, it) for it in study]))[0], strict=True)
    )
    is_shared = sum(ranks.get(own[0]) == 0 for own in orders) >= len(orders) / 2 and all(
        set(own) <= set(ranks) and own == sorted(own, key=ranks.__getitem__) for own in orders
    )
    for order, own in zip(orders, people.values(), strict=True):
        for run in own:
            run.session = 1 + (ranks[run.label] if is_shared else order.index(run.label))


def _places(runs: list[Run]) -> str:
    return listing(f"{run.file} (from row {run.row})" for run in runs)


def _refuse_extra(runs: list[Run], export: Export) -> None:
    problems, files = export.problems, list(dict.fromkeys(run.file for run in runs))
    words = f"participant {runs[0].who!r} has {len(runs)} runs: {_places(runs)}."
    if len(files) > 1:
        words += (
            " If two people share this id, give one of them another. To leave a run out, put its "
            f"file in{line('ignore', [*problems.reading.ignore, NEEDED])}"
        )
    words += (
        "\n    If they are sessions, name the column of their number or date, in"
        + problems.columns_line({"session": NEEDED})
    )
    problems.ask("extra_runs", words, "If they are parts of one run")
    problems.raise_any()


def _refuse_unordered(runs: list[Run], export: Export) -> list[Run]:
    problems = export.problems
    paths = [str(export.files[run.file].document.relative) for run in runs]
    if len(labels := dict.fromkeys(run.label for run in runs)) > 1:
        advice = "Number the sessions, in" + problems.labels_line(
            "session", dict.fromkeys(labels, NEEDED)
        )
    else:
        advice = (
            f"Put the words {listing(differing_words(paths))} in the order of the sessions, in"
            + line("sessions", [NEEDED] * len(runs))
            + "\n    Or name a column of their number or date, in"
            + problems.columns_line({"session": NEEDED})
        )
    problems.refuse(
        f"no session number or plain date says in which order {runs[0].who!r} did "
        f"{_places(runs)}. {advice}"
    )
