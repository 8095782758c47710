"""From an export to its draft."""

import re
from contextlib import suppress
from pathlib import Path

from relatum.core.errors import InputError
from relatum.data import names
from relatum.data.drafting.answers import Answers
from relatum.data.drafting.draft import Draft
from relatum.data.drafting.order import draft_order, offer_the_rest
from relatum.data.drafting.people import draft_details, draft_participant
from relatum.data.drafting.sample import Sample, samples
from relatum.data.formats.gathering import Headless
from relatum.data.locations import ARCHIVE_SUFFIXES
from relatum.data.reading import NEEDED, Reading
from relatum.data.rows.practice import Practice
from relatum.data.trials import read_trials


def draft_config(path: Path) -> Draft:
    """The first draft that finds the answers, or else the last."""
    found: Draft | InputError = InputError(f"{path} holds no CSV, xlsx, JSON or zip file.")
    for sample in samples(path.expanduser()):
        faults = [file.unusable for file in sample.found.files if file.unusable]
        headless = [each for each in faults if isinstance(each, Headless)]
        if headless and len(headless) >= len(sample.found.files) / 2:
            return _without_header(path, headless[0].width)
        if len(faults) < len(sample.found.files):
            found = _draft(path, sample)
            if "columns.response" not in found.missing:
                break
        elif faults and not isinstance(found, Draft):
            found = InputError("\n  ".join(map(str, faults[:3])))
    if isinstance(found, InputError):
        raise found
    return found


def default_name(path: Path) -> str:
    """The name heads the report, which holds no id, and a single table may be named by one."""
    if path.is_file() and path.suffix.lower() not in ARCHIVE_SUFFIXES:
        return "study"
    name = "_".join(re.findall(r"[a-z0-9]+", names.spaced(path.resolve().stem)))
    return name if 0 < len(name) <= 20 else "study"


def _without_header(path: Path, width: int) -> Draft:
    draft = Draft("a table with no header")
    draft.set("trials", str(path), "only ever read")
    why = "Name the columns in their order. item, target, response, rt, block and participant need "
    draft.set(
        "header", [NEEDED] * width, f"{why}no further line, and any other name is left unread"
    )
    return draft


def _draft(path: Path, sample: Sample) -> Draft:
    draft = Draft(sample.program)
    draft.set("trials", str(path), "only ever read")
    people = draft_participant(sample, draft)
    rows = Answers(sample, people, draft).write()
    draft_order(sample, people, rows, draft)
    draft_details(sample, people, draft)
    offer_the_rest(sample, people, rows, draft)
    if "models" not in draft.section(""):
        draft.set("extras", ["evidence"], "how strongly the data favour each model")
    if not draft.missing and _mentions_practice(sample):
        _leave_out_practice(path, draft)
    return draft


def _mentions_practice(sample: Sample) -> bool:
    texts = (it for _, column in sample.found.others.items() for it in column.cat.categories[:60])
    return any(it in names.PRACTICE for it in (*sample.headers, *texts))


def _leave_out_practice(path: Path, draft: Draft) -> None:
    """The reader finds it, in all the files. What else it refuses is for the user to settle."""
    values = draft.values()
    reading = Reading(**{key: it for key, it in values.items() if key in Reading.model_fields})
    with suppress(InputError):
        try:
            read_trials(path.expanduser(), reading)
        except Practice as found:
            why = "leaves out the opening trials, which are named as practice"
            draft.set(found.header, found.others, why, "keep")
