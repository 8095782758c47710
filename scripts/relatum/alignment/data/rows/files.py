"""Which of an export's files are read, and whose they are."""

from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from relatum.alignment.data.advice import line
from relatum.alignment.data.cells import is_absent, one_spelling, recoded, respelt
from relatum.alignment.data.formats.documents import (
    JATOS_RESULT,
    Document,
    Unpacker,
    composed,
    on_disk,
)
from relatum.alignment.data.formats.gathering import File, Gathered, Gatherer, Headers
from relatum.alignment.data.locations import JSON_SUFFIXES, TABLE_SUFFIXES, is_ignored
from relatum.alignment.data.problems import Problems
from relatum.core.errors import listing


def gather(
    path: Path, headers: Headers, is_main: Callable[[File], bool], problems: Problems
) -> Gathered:
    """Where a folder's own tables hold trials, what lies deeper is often old or left out."""
    reading, account = problems.reading, problems.account
    gatherer, unpacker = Gatherer(headers, reading.sheet), Unpacker()
    joined = {each.path.resolve() for each in reading.joined()}
    documents = [
        each for each in on_disk(path) if not joined or Path(each.name).resolve() not in joined
    ]
    matched: set[str] = set()

    def not_ignored(found: Iterator[Document] | list[Document]) -> Iterator[Document]:
        for each in found:
            patterns = [it for it in reading.ignore if is_ignored(each.relative, [it])]
            matched.update(patterns)
            if patterns:
                account.set_aside.setdefault("is listed under `ignore`", []).append(each.name)
            else:
                yield each

    tables = {each.relative.with_suffix("") for each in documents if _is(each, TABLE_SUFFIXES)}
    deeper = []
    for each in not_ignored(documents):
        if each.is_archive or len(each.relative.parts) > 1:
            deeper.append(each)
        elif _is(each, JSON_SUFFIXES) and each.relative.with_suffix("") in tables:
            account.set_aside.setdefault("has a table of its name", []).append(each.name)
        else:
            gatherer.add(each)
    on_top = any(map(is_main, gatherer.files))
    if reading.subfolders or not path.is_dir() or (reading.subfolders is None and not on_top):
        for each in deeper:
            for member in not_ignored(unpacker.members(each)):
                gatherer.add(member)
    elif deeper and reading.subfolders is None:
        places = dict.fromkeys(each.relative.parts[0] for each in deeper)
        account.warnings.append(
            f"Only the files in {path} itself were read, and not {listing(places)}. To read those "
            f"too, or to say that you mean this, add{line('subfolders', True, 'or false')}"
        )
    if unmatched := [each for each in reading.ignore if each not in matched]:
        problems.refuse(f"`ignore` lists {listing(unmatched)}, and there is no such file")
    return gatherer.gathered()


def _is(document: Document, suffixes: tuple[str, ...]) -> bool:
    return document.relative.suffix.lower() in suffixes


def participants(ids: pd.Series | None, found: Gathered, by_name: list[bool]) -> pd.Series:
    """An id that stands on one row of a result holds for all. `by_name` marks the files whose
    name is to serve if they give none."""
    owners = [file.document.owner for file in found.files]
    owner = pd.factorize(np.array(owners, object))[0][found.origin["file"]]
    if ids is None:
        ids = pd.Series("", found.origin.index, object)
    ids = respelt(ids, one_spelling(ids, lambda text: text.removesuffix(".0")))
    codes, names = pd.factorize(recoded(ids, lambda text: "" if text == "undefined" else text))
    # "NA" may be someone's initials, but not beside another id in the same result.
    weak = np.array([is_absent(name) for name in names], bool)[codes]
    known = pd.Series(np.where(weak, np.nan, codes))
    for group in (found.origin["part"], owner):
        lowest, highest = (known.groupby(group).transform(end) for end in ("min", "max"))
        known = known.fillna(lowest.where(lowest == highest))
    filled = np.array(names, object)[known.fillna(pd.Series(codes)).to_numpy(int)]
    named = _names([each for each, serves in zip(owners, by_name, strict=True) if serves])
    by_file = np.array([named.get(each, "") for each in owners], object)
    return pd.Series(np.where(filled == "", by_file[found.origin["file"]], filled), dtype=object)


def _names(owners: list[PurePosixPath]) -> dict[PurePosixPath, str]:
    """A file's own name, unless each person has a folder with files of the same names."""
    distinct = list(dict.fromkeys(owners))
    if len({each.stem for each in distinct}) == len({each.with_suffix("") for each in distinct}):
        return {
            each: each.name.rpartition("_")[2]
            if JATOS_RESULT.fullmatch(each.name)
            else composed(each.stem)
            for each in distinct
        }
    folders = [each.parent for each in distinct]
    if len({each.name for each in folders}) == len(distinct):
        return {each: composed(each.parent.name) for each in distinct}
    return {each: composed(each.with_suffix("").as_posix()) for each in distinct}
