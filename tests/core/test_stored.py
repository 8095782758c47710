"""Stored files: their formats, their versions, and damage."""

import json
import platform

import numpy as np
import pytest

from relatum.core.errors import InputError
from relatum.core.stored import Stored, atomic
from relatum.core.version import VERSION

FIRST = Stored(int)
SECOND = Stored(list[int], [lambda one: [one]])
THIRD = Stored(dict[str, list[int]], [*SECOND.upgrades, lambda many: {"all": many}])


@pytest.mark.parametrize(("writer", "content"), [(FIRST, 7), (SECOND, [7]), (THIRD, {"all": [7]})])
def test_every_earlier_format_is_read(tmp_path, writer, content):
    writer.write(tmp_path / "it.json", content)
    assert THIRD.read(tmp_path / "it.json") == {"all": [7]}


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    SECOND.write(tmp_path / "it.json", [7])
    with pytest.raises(InputError, match=r"has format 2.*Upgrade relatum"):
        FIRST.read(tmp_path / "it.json")


def test_a_file_records_what_made_it(tmp_path):
    FIRST.write(tmp_path / "it.json", 7)
    expected = {"relatum": VERSION, "python": platform.python_version(), "numpy": np.__version__}
    assert json.loads((tmp_path / "it.json").read_text())["versions"].items() >= expected.items()


@pytest.mark.parametrize("text", ["", '{"format": 1', "[]", '{"format": 1, "content": "7"}'])
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "it.json").write_text(text)
    with pytest.raises(InputError, match=r"it\.json is damaged"):
        FIRST.read(tmp_path / "it.json")


def test_a_write_that_fails_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "it").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "it") as partial:
        partial.write_text("half")
        raise OSError("the disk is full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
