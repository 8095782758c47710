"""The stage takes a task that is not the monsters'."""

from dataclasses import dataclass

import numpy as np
import pytest

from collecting import start
from relatum.collect.admission import Admission, Refusal
from relatum.collect.database import Database
from relatum.collect.job_settings import PackedProtocol
from relatum.collect.protocol import Protocol
from relatum.collect.records import RECORD
from relatum.collect.settings import Collect
from relatum.collect.tables import read_collected
from relatum.data.reading import Reading


@dataclass(frozen=True)
class Words(Protocol):
    """Each of two words has its own button."""

    seed: int

    cells = ({"pace": "slow"}, {"pace": "fast"})
    full_turn, displays, option, digests = 2, ("word",), "button", {}
    values, trials, planned = {"timings": {"word": 500}}, 2, (1, 2)

    def allows(self, number, shown):
        return shown.item == shown.home == shown.trial - 1 and shown.response in (0, 1)

    def columns(self, number):
        items = {"item": ["cat", "dog"], "target_x": [1.0, 2.0], "target_y": 0.0}
        return {"trial": [1, 2], "block": 1, "kind": "choice", **items}

    def places(self):
        return np.array([[1.0, 0], [2, 0]])

    def intended(self, shown):
        return {"word": 500}

    def numbers(self):
        return {}

    def description(self, people):
        return f"{people} learnt two words."


def test_from_admission_to_tables(tmp_path):
    protocol = PackedProtocol.of(Words(0)).protocol
    admission = Admission(database := Database(tmp_path), protocol, Collect(participants=2))
    for number in (0, 1):
        first, key = start(protocol, number), str(number)
        assert admission.claim(RECORD.validate_python(first), key).list == number
        for item in (0, 1):
            common = {"relatum": 1, "run": first["run"], "trial": item + 1, "clicks": []}
            shown = {"trial_type": "shown", "elapsed": 1, "item": item, "home": item, "others": []}
            shown |= {"response": number, "rt": 900}
            ended = common | {"trial_type": "ended", "focus_losses": 0, "away": 0}
            records = [common | shown, ended | {"durations": {"word": 510}}]
            admission.save([*map(RECORD.validate_python, records)], key)
    with pytest.raises(Refusal, match="not the trials of this study"):
        admission.save([RECORD.validate_python(ended | {"durations": {"monster": 1}})], key)
    assert [it["finished"] for it in admission.progress(False).values()] == [1, 1]
    database.close()
    tables, _ = read_collected("words", tmp_path, protocol, Reading())
    assert list(tables["sessions"]["pace"]) == ["slow", "fast"]
    assert list(tables["trials"]["response_x"]) == [1, 1, 2, 2]
    assert set(tables["displays"]["timing_error"]) == {10}
