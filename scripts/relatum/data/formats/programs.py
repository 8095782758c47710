"""What experiment programs leave in their files beside trials."""

import json
from collections.abc import Sequence
from contextlib import suppress

from relatum.data.formats.documents import Document
from relatum.data.parsing.text import Unusable

Columns = list[tuple[str, Sequence[str]]]  # a header with its cells


def refuse_by_name(document: Document) -> None:
    if document.relative.name == "metadata.json":
        raise Unusable(document.name, "is JATOS's list of results", "Give the whole archive.")


def refuse_by_header(document: Document, header: Sequence[str]) -> None:
    if "order" in header and any(name.endswith("_raw") for name in header):
        advice = "Give the CSV file beside it, which has a row for each trial."
        raise Unusable(document.name, "is the summary of a PsychoPy loop", advice)


def answers(columns: Columns) -> Columns:
    """A column for each question of a survey, by the question's name."""
    named = dict(columns)
    if "Event Index" in named and "Response" in named and "Trial Number" not in named:
        found = _gorilla_questionnaire(named)
    else:
        found = _inner_objects(named)
        for name in [*named, *found]:
            outer, _, question = name.partition(".")
            if outer in ("response", "responses") and question:
                found[question] = found.get(name) or named[name]
    return [(name, cells) for name, cells in found.items() if name not in named]


def _gorilla_questionnaire(named: dict[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Each answer is a row. The second builder adds a row with its number, under another `Key`."""
    questions = named.get("Question Key") or named.get("Object Name") or ()
    keys = named.get("Key") or ["value"] * len(questions)
    found: dict[str, list[str]] = {}
    for row, (question, key) in enumerate(zip(questions, keys, strict=False)):
        if question and key == "value":
            found.setdefault(question, [""] * len(questions))[row] = named["Response"][row]
    return dict(found)


def _inner_objects(named: dict[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """In a CSV file, jsPsych's surveys and lab.js's address are JSON within a cell."""
    found: dict[str, list[str]] = {}
    for outer in ("response", "responses", "url"):
        cells = named.get(outer, ())
        for row, cell in enumerate(cells):
            if cell.startswith('{"'):
                with suppress(ValueError, RecursionError):
                    for key, value in json.loads(cell).items():
                        column = found.setdefault(f"{outer}.{key}", [""] * len(cells))
                        column[row] = "" if value is None else str(value)
    return dict(found)
