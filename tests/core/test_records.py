"""Typed values to JSON and back."""

import json
from dataclasses import dataclass, make_dataclass
from typing import Literal, NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.core.digests import digest
from relatum.core.records import from_json, optional, to_json
from relatum.core.schema import Section


class Point(NamedTuple):
    x: float
    label: str


@dataclass(frozen=True)
class Record:
    count: int
    kind: Literal["a", "b"]
    points: tuple[Point, ...]
    ranges: dict[str, tuple[float, bool]]
    note: list[str] | None
    weight: float = optional(1.0)


class Settings(Section):
    level: float = 0.05


numbers, texts = st.floats(), st.text(max_size=4)
records = st.builds(
    Record,
    count=st.integers(),
    points=st.lists(st.builds(Point, numbers, texts), max_size=3).map(tuple),
    ranges=st.dictionaries(texts, st.tuples(numbers, st.booleans()), max_size=3),
    note=st.none() | st.lists(texts, max_size=3),
    weight=st.just(1.0) | numbers,
)
VALID = {"count": 1, "kind": "a", "points": [[0.5, "p"]], "ranges": {"r": [1, True]}, "note": None}


@given(records)
def test_a_record_comes_back_from_json_as_it_was(record):
    """A repr tells a tuple from a list and 1 from 1.0, and takes NaN as equal to itself."""
    assert repr(from_json(Record, json.loads(json.dumps(to_json(record))))) == repr(record)


def test_the_json_form_is_plain():
    record = Record(1, "a", (Point(0.5, "p"),), {"r": (1, True)}, None)
    assert to_json(record) == VALID
    assert from_json(Record, VALID) == record


def test_a_config_section_is_checked_by_its_own_rules():
    assert from_json(list[Settings], to_json([Settings(level=0.01)])) == [Settings(level=0.01)]
    with pytest.raises(ValueError, match="levle"):
        from_json(Settings, {"levle": 0.01})


@pytest.mark.parametrize(
    "wrong",
    [
        {"count": "1"},
        {"count": 1.5},
        {"count": None},
        {"kind": "c"},
        {"points": "ab"},
        {"points": [[0.5]]},
        {"points": [["0.5", "p"]]},
        {"points": [{"x": 0.5, "label": "p"}]},
        {"ranges": []},
        {"ranges": {"r": [1, 1]}},
        {"ranges": {"r": [1, True, 3]}},
        {"note": [1]},
        {"unknown": 1},
    ],
    ids=str,
)
def test_a_value_of_the_wrong_type_is_refused(wrong):
    with pytest.raises((TypeError, ValueError)):
        from_json(Record, VALID | wrong)


def test_a_missing_field_is_refused():
    with pytest.raises(TypeError, match="count"):
        from_json(Record, {key: value for key, value in VALID.items() if key != "count"})


def test_a_value_with_no_json_form_is_refused():
    with pytest.raises(TypeError, match="no JSON form"):
        to_json({"values": {1, 2}})


def test_an_optional_field_renames_only_what_uses_it():
    before = make_dataclass("Before", [("seed", int)])
    after = make_dataclass("After", [("seed", int), ("times", list[float] | None, optional(None))])
    assert (
        digest(to_json(after(3))) == digest(to_json(before(3))) != digest(to_json(after(3, [0.4])))
    )
    assert from_json(after, to_json(before(3))) == after(3)
