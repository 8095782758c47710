"""Whose each row of an export is."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data.advice import line
from relatum.data.cells import is_absent, one_spelling, recoded, respelt, whole
from relatum.data.formats.documents import JATOS_RESULT
from relatum.data.formats.gathering import Gathered
from relatum.data.parsing.text import composed
from relatum.data.problems import Problems
from relatum.data.reading import NEEDED

FEW = 3  # rows
SHORTEST_RUN = 8  # rows, where a form or a welcome screen has fewer
NAMES_A_SESSION = re.compile(
    r"(?<![a-z])((day|ses|sess|session|sitzung|part|run|block|visit|t)[-_ ]?\d+(?!\d)"
    r"|(pre|post|pretest|posttest|study|learn|learning|train|training|test)(?![a-z]))",
    re.I,
)


def restarts(found: Gathered) -> pd.Series:
    """By row, how often jsPsych has begun to count its trials again in that file."""
    if "trial_index" not in found.others or not any("trial_type" in it for it in found.parts):
        return pd.Series(0, found.origin.index)
    file = found.origin["file"]
    index = recoded(found.others["trial_index"], lambda it: it if it.isdecimal() else "nan", float)
    own = index.groupby(file).ffill().groupby(file)
    is_new_part = found.origin["part"].diff() > 0
    again = (index <= own.shift()) & (is_new_part | (index == own.transform("first")))
    return (again & (found.origin["hash"].diff() != 0)).groupby(file).cumsum()


def for_each_row(ids: pd.Series, found: Gathered) -> pd.Series:
    """An id that stands on one row of a result holds for all."""
    owners, file = [each.document.owner for each in found.files], found.origin["file"].to_numpy()
    ids = respelt(ids, one_spelling(ids, whole))
    codes, names = pd.factorize(recoded(ids, lambda text: "" if text == "undefined" else text))
    # NA stands for the id of a row or two in the same file. Beside more, it is someone's initials.
    is_weak = np.array([is_absent(name) for name in names], bool)[codes]
    given_rows = pd.Series(~is_weak).groupby(file).transform("sum").to_numpy()
    absent_rows = (
        pd.Series(is_weak & (names[codes] != "")).groupby(file).transform("sum").to_numpy()
    )
    is_weak &= (names[codes] == "") | (np.minimum(given_rows, absent_rows) <= FEW)
    known = pd.Series(np.where(is_weak, np.nan, codes))
    for result in (
        [found.origin["part"], restarts(found)],
        found.origin["part"],
        pd.factorize(np.array(owners, object))[0][file],
    ):
        lowest, highest = (known.groupby(result).transform(end) for end in ("min", "max"))
        known = known.fillna(lowest.where(lowest == highest))
    given = np.array(names, object)[known.fillna(pd.Series(codes)).to_numpy(int)]
    return pd.Series(given, dtype=object)


def by_file(found: Gathered, unnamed: Collection[PurePosixPath], problems: Problems) -> pd.Series:
    """Ids for the rows of the `unnamed` files, which give none: the file's name, and the run's
    number where a file has several people."""
    by_owner = _names(sorted(unnamed), problems)
    of_files = np.array([by_owner.get(it.document.owner, "") for it in found.files], object)
    ids, runs = pd.Series(of_files[found.origin["file"]], dtype=object), runs_in_files(found)
    for number, rows in runs.groupby(found.origin["file"]):
        owner = found.files[number].document.owner
        if owner not in unnamed or JATOS_RESULT.fullmatch(owner.name):
            continue
        if _are_people(found, rows, len(unnamed), problems):
            ids[rows.index] += " run " + rows.map(str).str.zfill(len(str(rows.max())))
    return ids


def runs_in_files(found: Gathered) -> pd.Series:
    """By row, its run's number in the file. jsPsych's counter says where a result only goes on."""
    file, counted = found.origin["file"], restarts(found)
    has_counter = np.array(["trial_type" in each for each in found.parts], bool)
    counter = found.others.get("trial_index", pd.Series("", file.index))
    is_counted = (counter != "").groupby(found.origin["part"]).transform("any")
    part_counts = is_counted & has_counter[found.origin["part"]]
    goes_on = part_counts & part_counts.groupby(file).shift(fill_value=False)
    starts = ((found.origin["part"].diff() != 0) & ~goes_on) | (counted.diff() > 0)
    return starts.groupby(file).cumsum()


def _are_people(found: Gathered, runs: pd.Series, files: int, problems: Problems) -> bool:
    """JATOS writes one result after another. Elsewhere, or where the results have other columns,
    they may as well be the parts of one person's study."""
    long = runs[runs.groupby(runs).transform("size") >= SHORTEST_RUN]
    if said := problems.reading.runs:
        return said == "people"
    if long.nunique() < 2:
        return False
    name = found.files[found.origin["file"][runs.index[0]]].name
    headers = {found.parts[part] for part in found.origin["part"][long.drop_duplicates().index]}
    are_alike = all(each <= max(headers, key=len) for each in headers)
    if not (are_alike and (files == 1 or "jatos" in name.lower())):
        problems.refuse(
            f"{name} holds {long.nunique()} runs, and no column of ids. If each is a person, add"
            + line("runs", NEEDED, "people, or parts if the file is one person's")
            + "\n    If each person has several, name their ids under `columns`, or export a "
            "JATOS Results Archive."
        )
    return True


def _word(word: str) -> str:
    return rf"(?i)(?<![^\W\d_]){re.escape(word)}(?![^\W_])"


def has_word(path: str, word: str) -> bool:
    return bool(re.search(_word(word), path))


def differing_words(paths: list[str]) -> list[str]:
    """For each path, the first word that the others do not all have."""
    words = [re.findall(r"[^\W_]+(?:-\d+)?", each) for each in paths]
    shared = set.intersection(*map(set, words))
    return [next((it for it in own if it not in shared), own[-1]) for own in words]


def _names(owners: list[PurePosixPath], problems: Problems) -> dict[PurePosixPath, str]:
    """A file's own name, unless each person has a folder with a file of the same name. A word for
    the session is no part of it."""
    paths = [
        it.with_name(it.name.split("_")[-1])
        if JATOS_RESULT.fullmatch(it.name)
        else it.with_suffix("")
        for it in owners
    ]
    if problems.reading.sessions is None:
        _ask_about_sessions(list(map(str, paths)), problems)
    whole = list(map(str, paths))
    for word in problems.reading.sessions or ():
        whole = [re.sub(rf"(?i)[-_. ]?{_word(word)[4:]}", "", each) for each in whole]
    paths = [PurePosixPath(each.strip("/")) for each in whole]
    options = ([it.name for it in paths], [it.parent.name for it in paths], list(map(str, paths)))
    names = next(each for each in options if len(set(each)) == len(set(paths)))
    return {it: composed(name.strip("-_. ")) for it, name in zip(owners, names, strict=True)}


def _ask_about_sessions(paths: list[str], problems: Problems) -> None:
    """Files whose names differ only in a word for a session, or in their folder, may be one
    person's."""
    by_word = pd.Series([NAMES_A_SESSION.sub("", each) for each in paths], dtype=object)
    by_stem = pd.Series([PurePosixPath(each).name for each in paths], dtype=object)
    for keys in (by_word, by_stem):
        if 1 < keys.nunique() < len(paths):
            first = keys[keys.duplicated()].iloc[0]
            alike = [path for path, key in zip(paths, keys, strict=True) if key == first]
            problems.refuse(
                f"no column has the participant, and {listing(alike, 4)} may be one person's "
                f"sessions. If so, put the words {listing(differing_words(alike))} in their "
                f"order, in{line('sessions', [NEEDED] * len(alike))}\n    If each file is a "
                f"person, add{line('sessions', [])}"
            )
