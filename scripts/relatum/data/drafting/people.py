"""The lines on who did each trial, and on what is known of them. None shows anyone's values."""

import re
from math import prod

import pandas as pd

from relatum.core.errors import InputError
from relatum.data import names
from relatum.data.columns import FEATURE
from relatum.data.drafting.draft import Draft
from relatum.data.drafting.sample import Sample, are_alike, varies_within
from relatum.data.formats import foreign
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.numbers import is_number
from relatum.data.reading import ALIASES, OURS
from relatum.data.rows.participants import for_each_row, runs_in_files

FEWEST_ROWS = 3  # of a person
MOST_LEVELS, MOST_FACTORS, MOST_OFFERED = 8, 3, 5
MAY_BE_ID = names.Names("id|code|kennung|user( id)?|person( id)?")
NO_IDS = (names.BLOCK, names.TRIAL, names.SESSION, names.ITEM, names.MACHINE, *names.DATES)


def draft_participant(sample: Sample, draft: Draft) -> pd.Series:
    """Returns each row's person. Where that cannot be told, their run stands in."""
    files, runs = sample.found.origin["file"], runs_in_files(sample.found)
    owners = pd.Series([str(it.document.owner) for it in sample.found.files])[files].to_numpy()
    ids = {
        header: own
        for header in sample.named(names.PARTICIPANT) or sample.named(MAY_BE_ID)
        if (own := _ids(sample, header)).count() >= max(FEWEST_ROWS * own.nunique(), len(own) / 2)
        and (header in names.PARTICIPANT or _comes_in_stretches(own, files))
    }
    is_one_file = len(set(owners)) == 1
    if not ids and is_one_file:
        _refuse_wide(sample)
    if ids:
        best = max(ids, key=lambda it: (ids[it].nunique(), ids[it].count()))
        has_sessions = any(sample.values(it).nunique() > 1 for it in sample.named(names.SESSION))
        if ids[best].nunique() > 1 or is_one_file or has_sessions:
            draft.map("participant", best, "by its name")
            return ids[best]
    rivals = [*ids, *(it for it in sample.headers if _may_be_ids(sample, it))]
    if rivals or (is_one_file and runs.max() == 1):
        draft.ask("participant", "who did a trial, or null if each file is one person", rivals)
    else:
        draft.map("participant", None, "no column has it, so each file or JATOS run is a person")
    is_result = pd.Series(owners).str.contains("study_result_")
    return pd.Series(owners) + runs.map(str).mask(is_result, "")


def _ids(sample: Sample, header: str) -> pd.Series:
    ids = for_each_row(sample.found.cells[header].astype(object), sample.found)
    return ids.mask(ids == "")


def _comes_in_stretches(column: pd.Series, files: pd.Series) -> bool:
    given = column.dropna()
    stretches = (given != given.groupby(files).shift()).sum()
    return bool(stretches <= 1.3 * given.groupby(files).nunique().sum())


def _may_be_ids(sample: Sample, header: str) -> bool:
    """Whether a file holds several long stretches, each with a value that no other file has."""
    column, files = sample.values(header), sample.found.origin["file"]
    return (
        not any(header in each for each in NO_IDS)
        and column.count() >= max(8 * column.nunique(), len(column) / 2)
        and column.groupby(files).nunique().max() > 1
        and files.groupby(column).nunique().median() == 1
        and _comes_in_stretches(column, files)
    )


def _refuse_wide(sample: Sample) -> None:
    file = max(sample.found.files, key=lambda it: it.rows)
    has_trials = sample.named(names.RESPONSE) or sample.named(names.TRIAL)
    if not has_trials and (advice := foreign.wide_sheet(file.header)):
        raise InputError(f"{file.name} cannot be used. {advice}")


def draft_details(sample: Sample, people: pd.Series, draft: Draft) -> None:
    """Ages, genders and between factors."""
    personal = {
        header: sample.values(header).groupby(people).first()
        for header in sample.headers
        if header not in draft.headers() and not varies_within(sample.values(header), people)
    }
    for column, plain in (("age", names.AGE), ("gender", names.GENDER)):
        if found := [header for header in personal if header in plain]:
            draft.map(column, min(found, key=len), "by its name")
        elif sample.spelt(column):
            draft.map(column, None, "it changes within people, so it means something else")
    groups: dict[str, pd.Series] = {}
    for header in sorted(personal, key=lambda it: it not in names.GROUP):
        is_new = not any(are_alike(personal[header], each) for each in groups.values())
        if _may_be_groups(header, personal[header]) and is_new:
            groups[header] = personal[header]
    chosen: list[str] = []
    for header in filter(names.GROUP.__contains__, groups):
        cells = pd.DataFrame({it: groups[it] for it in (*chosen, header)}).dropna()
        if len(cells.drop_duplicates()) == prod(cells.nunique()) and len(chosen) < MOST_FACTORS:
            chosen.append(header)
    factors = [_factor_name(it, f"group{i or ''}", draft) for i, it in enumerate(chosen)]
    if factors:
        draft.set("between", factors, "by its name, and constant within a person")
    for header in [it for it in groups if it not in chosen][:MOST_OFFERED]:
        why = f"if this is a factor. It parts people into {groups[header].nunique()} groups"
        draft.offer("between", [*factors[: MOST_FACTORS - 1], header], why)
    scores = [
        header
        for header, own in personal.items()
        if header not in (*draft.headers(), *groups)
        and not any(header in each for each in (*NO_IDS, names.PERSONAL, names.PARTICIPANT))
        and own.nunique() > 3
        and all(map(is_number, own.dropna()))
    ]
    if scores:
        draft.offer("covariates", scores[:MOST_OFFERED], "if these numbers describe a person")


def _may_be_groups(header: str, by_person: pd.Series) -> bool:
    """A few levels, with several people each. Many numbers are more likely a score."""
    sizes = by_person.value_counts()
    most = 3 if header not in names.GROUP and all(map(is_number, sizes.index)) else MOST_LEVELS
    is_other = any(header in it for it in (names.PERSONAL, names.MACHINE, names.SESSION))
    if header in names.GROUP:
        return 2 <= len(sizes) <= most and sizes.mean() >= 2
    return 2 <= len(sizes) <= most and sizes.min() >= 2 and not is_other


def _factor_name(header: str, other: str, draft: Draft) -> str:
    """The header, if it will do in tables and figures."""
    plain = canonical(header)
    is_ours = plain in (*OURS, *ALIASES) or FEATURE.fullmatch(plain)
    if re.fullmatch(r"[^\W\d]\w{0,29}", header) and not is_ours:
        return header
    draft.map(other, header, "a plainer name for the factor")
    return other
