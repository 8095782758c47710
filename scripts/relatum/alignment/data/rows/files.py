"""Which of an export's files are read, and which are set aside."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.alignment.data.advice import line
from relatum.alignment.data.formats.documents import Document, Unpacker, on_disk
from relatum.alignment.data.formats.gathering import File, Gathered, Gatherer, Headers
from relatum.alignment.data.locations import JSON_SUFFIXES, TABLE_SUFFIXES, is_ignored
from relatum.alignment.data.problems import Problems
from relatum.core.errors import listing


def gather(
    path: Path, headers: Headers, is_main: Callable[[File], bool], problems: Problems
) -> Gathered:
    """Where a folder's own files hold trials, what lies deeper is often old or left out."""
    reading, account = problems.reading, problems.account
    gatherer, unpacker, unmatched = (
        Gatherer(headers, reading.sheet),
        Unpacker(),
        set(reading.ignore),
    )

    def not_ignored(documents: Iterable[Document]) -> Iterator[Document]:
        for each in documents:
            if patterns := [it for it in reading.ignore if is_ignored(each.relative, [it])]:
                unmatched.difference_update(patterns)
                account.put_aside("is listed under `ignore`", each.name)
            else:
                yield each

    joined = {each.path.resolve() for each in reading.joined()}
    documents = [it for it in on_disk(path) if not joined or Path(it.name).resolve() not in joined]
    tables = {each.relative.with_suffix("") for each in documents if _is(each, TABLE_SUFFIXES)}
    deeper = []
    for each in not_ignored(documents):
        if each.is_archive or len(each.relative.parts) > 1:
            deeper.append(each)
        elif _is(each, JSON_SUFFIXES) and each.relative.with_suffix("") in tables:
            account.put_aside("has a table of the same name", each.name)
        else:
            gatherer.add(each)
    by_default = reading.subfolders is None and not any(map(is_main, gatherer.files))
    if reading.subfolders or by_default or not path.is_dir():
        for member in not_ignored(it for each in deeper for it in unpacker.members(each)):
            gatherer.add(member)
    elif deeper and reading.subfolders is None:
        places = dict.fromkeys(each.relative.parts[0] for each in deeper)
        account.warnings.append(
            f"Only the files in {path} itself were read, and not {listing(places)}. To read those "
            f"too, or to say that you mean this, add{line('subfolders', True, 'or false')}"
        )
    if unmatched:
        problems.refuse(
            f"`ignore` lists {listing(sorted(unmatched))}, and no file read has that name"
        )
    return gatherer.gathered()


def _is(document: Document, suffixes: tuple[str, ...]) -> bool:
    return document.relative.suffix.lower() in suffixes


def set_aside(
    found: Gathered, lacks: list[list[str]], nearly: list[bool], ids: pd.Series, problems: Problems
) -> np.ndarray:
    """Returns which files are left. The lists say, by file, which headers it lacks and whether it
    has nearly all. A long file that is all that its person has is never set aside in silence."""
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
        is_all = not file.unusable and owners[number] not in with_trials
        if is_all and nearly[number] and file.rows >= usual / 2:
            doubted[f"{file.name} {reason}, though it is as long as the others"] = file
        elif (file.unusable and file.unusable.damaged) or (is_all and file.rows >= usual):
            account.warnings.append(f"{file.name} {reason}, so it was set aside.")
    problems.add(
        list(doubted),
        advice="If it has another header for that, list both under `columns`. Or else add"
        + problems.ignore_line(str(file.document.relative) for file in doubted.values()),
    )
    return left
