"""Which of an export's files are read, and which are set aside."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data import names
from relatum.data.advice import line
from relatum.data.formats.documents import Document, Origin, on_disk, unpacked
from relatum.data.formats.gathering import File, Gathered, Gatherer, Headers
from relatum.data.locations import JSON_SUFFIXES, TABLE_SUFFIXES, is_ignored
from relatum.data.problems import Problems

FEWEST_TRIALS = 8  # in a file that is more than a false start


def gather(
    path: Origin, headers: Headers, is_main: Callable[[File], bool], problems: Problems
) -> Gathered:
    """Where a folder's own files hold trials, what lies deeper may be old, so the user is asked."""
    reading, account = problems.reading, problems.account
    gatherer, unmatched = Gatherer(headers, reading.sheet, reading.header), set(reading.ignore)

    def not_ignored(documents: Iterable[Document]) -> list[Document]:
        left = []
        for each in documents:
            if patterns := [it for it in reading.ignore if is_ignored(each.relative, [it])]:
                unmatched.difference_update(patterns)
                account.put_aside("is listed under `ignore`", each.name)
            else:
                left.append(each)
        return left

    joined = {each.path.resolve() for each in reading.joined()}
    documents = [it for it in on_disk(path) if not joined or Path(it.name).resolve() not in joined]
    own: list[Document] = []
    deeper: list[Document] = []
    for each in not_ignored(documents):
        (deeper if each.is_archive or len(each.relative.parts) > 1 else own).append(each)
    is_left = reading.subfolders is False and isinstance(path, Path) and path.is_dir()
    deeper = [] if is_left else not_ignored(unpacked(deeper))
    if unmatched:
        problems.refuse(
            f"`ignore` lists {listing(sorted(unmatched))}, and no file read has that name"
        )
    for each in _one_format(own, problems):
        gatherer.add(each)
    if reading.subfolders is None and any(map(is_main, gatherer.files)):
        trial = Gatherer(headers, reading.sheet, reading.header)
        if found := next((each for each in deeper if is_main(trial.add(each))), None):
            problems.refuse(
                f"trials lie both in {path} itself and deeper, as in {found.name}. Say whether "
                f"to read its subfolders and archives, with{line('subfolders', False, 'or true')}"
            )
    else:
        for each in _one_format(deeper, problems):
            gatherer.add(each)
    return gatherer.gathered()


def _one_format(documents: list[Document], problems: Problems) -> list[Document]:
    twins = json_twins(documents)
    for each in twins:
        problems.account.put_aside("has a table of the same name", each.name)
    return [each for each in documents if each not in twins]


def json_twins(documents: list[Document]) -> set[Document]:
    """The JSON files that were saved beside a table of the same name."""
    tables = {each.relative.with_suffix("") for each in documents if _is(each, TABLE_SUFFIXES)}
    return {
        it for it in documents if _is(it, JSON_SUFFIXES) and it.relative.with_suffix("") in tables
    }


def _is(document: Document, suffixes: tuple[str, ...]) -> bool:
    return document.relative.suffix.lower() in suffixes


def set_aside(
    found: Gathered, lacks: list[list[str]], missing: list[int], ids: pd.Series, problems: Problems
) -> np.ndarray:
    """Returns which files are left. The lists say, by file, which headers it lacks and how many
    required columns. A file that may hold answered trials is set aside only by `ignore`."""
    account, numbers = problems.account, found.origin["file"]
    left = np.array(
        [not (it.unusable or each) for it, each in zip(found.files, lacks, strict=True)]
    )
    account.files = int(left.sum())
    usual = np.median([file.rows for file in np.array(found.files)[left]] or [0])
    owners, with_trials = ids.groupby(numbers).first(), set(ids[left[numbers]].unique()) - {""}
    doubted: dict[str, File] = {}
    for number in np.flatnonzero(~left).tolist():
        file = found.files[number]
        reason = (
            file.unusable.reason if file.unusable else f"has no column {listing(lacks[number])}"
        )
        account.put_aside(reason, file.name)
        if file.unusable:
            if file.unusable.damaged:
                doubted[f"{file.name} {reason}"] = file
            continue
        is_long, has_answers = file.rows >= usual / 2, any(map(_holds_answers, file.header))
        is_all = owners[number] not in with_trials  # that its person has
        if (
            (missing[number] == 0 and is_long)
            or (missing[number] == 1 and has_answers and file.rows >= FEWEST_TRIALS)
            or (is_all and is_long and (has_answers or (missing[number] == 1 and owners[number])))
        ):
            doubted[f"{file.name} {reason}, though it seems to hold trials"] = file
    problems.add(
        list(doubted),
        advice="Mend the file, or list both headers under `columns` if it has another. To leave "
        "it out, add"
        + problems.ignore_line(str(file.document.relative) for file in doubted.values()),
    )
    problems.raise_any()
    return left


def _holds_answers(header: str) -> bool:
    return header in names.MAY_HOLD_ANSWERS and header not in names.PRACTICE
