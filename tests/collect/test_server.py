"""The server's answers, with no browser."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from limits import RateLimitItemPerHour
from starlette.testclient import TestClient

from collecting import collecting, start, trials
from relatum.collect import server
from relatum.collect.admission import Admission, next_list
from relatum.collect.database import Database, saved_records
from relatum.collect.live import LiveStudy, in_memory
from relatum.core.errors import InputError

DATASET = collecting(4, completion_url="https://example.org/done")
PROTOCOL = DATASET.protocol(0)


class Lab:
    def __init__(self, folder):
        self.folder, self.now = folder, 0
        (folder / "site").mkdir()
        (folder / "site/index.html").write_text("The study")
        self.restart()

    def restart(self):
        self.database = Database(self.folder / "data")
        admission = Admission(self.database, PROTOCOL, DATASET.collect, lambda: self.now)
        self.study = LiveStudy("pilot", admission, in_memory(self.folder / "site"))
        self.client = TestClient(server.application(self.study))

    def post(self, path, number, **body):
        return self.client.post(f"/api/{path}", json={"key": f"{number:032x}", **body})

    def join(self, number, count=None, **changes):
        """Returns their first record."""
        first = start(PROTOCOL, number, **changes)
        first["list"] = self.post("claim", number, start=first).json()["list"]
        assert self.post(
            "save", number, records=[first, *trials(PROTOCOL, first, count)]
        ).is_success
        return first

    def stored(self):
        return [json.loads(each) for each in saved_records(self.database.path)]


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@given(st.lists(st.booleans(), max_size=60))
def test_cells_and_lists_stay_balanced_through_dropouts(stays):
    held = []
    for does_stay in stays:
        if does_stay:
            held.append(next_list(held, 64, 4))
        assert sorted(held) == list(range(len(held)))


@given(st.lists(st.integers(0, 63), max_size=200))
def test_the_next_list_is_in_an_emptiest_cell(held):
    cells = Counter(dict.fromkeys(range(4), 0)) | Counter(each % 4 for each in held)
    assert cells[next_list(held, 64, 4) % 4] == min(cells[cell] for cell in range(4))


def test_a_dropouts_list_goes_on_after_a_while_and_the_study_fills(lab):
    assert [
        lab.join(number, count)["list"] for number, count in ((1, None), (2, 3), (3, None))
    ] == [0, 1, 2]
    lab.now += 14 * 60
    assert lab.join(4)["list"] == 3
    lab.now += 2 * 60
    robot = lab.join(5, simulated=True)
    assert (robot["list"], lab.post("arrive", 5, start=robot).json()["completion"]) == (0, None)
    assert lab.join(6)["list"] == 1
    assert (
        "all the participants" in lab.post("claim", 7, start=start(PROTOCOL, 7)).json()["message"]
    )
    page = lab.client.get("/progress", params={"token": lab.database.token}).text
    assert (
        "People: 4 of 4" in page
        and "<th>misaligned, unrotated</th><td>1</td><td>0</td><td>1</td>" in page
    )


def test_a_repeat_is_harmless_and_changes_nothing_even_after_a_restart(lab):
    first, token = lab.join(1, 5), lab.database.token
    before = lab.stored()
    lab.restart()
    assert lab.post("claim", 1, start=first).json()["done"] == 5
    again = trials(PROTOCOL, first, 5)
    assert lab.post("save", 1, records=again).json()["completion"] is None
    assert (lab.stored(), len(before), lab.database.token) == (before, 11, token)
    other = again[6] | {"response": (again[6]["response"] + 1) % 3}
    assert all(lab.post("save", 1, records=[other]).is_success for _ in range(2))
    assert [each["response"] for each in lab.stored()[11:]] == [other["response"]]
    assert (
        lab.post("save", 1, records=trials(PROTOCOL, first)).json()["completion"].endswith("done")
    )


def test_participants_can_read_and_write_only_their_own(lab):
    theirs = lab.join(1, 2, recruitment={"participant": "P01"})
    lab.join(2, 0)
    assert lab.post("save", 2, records=trials(PROTOCOL, theirs)).status_code == 403
    assert lab.post("claim", 3, start=theirs | {"recruitment": {}}).status_code == 403
    for ids in ({"participant": "p01"}, {"participant": "P01", "SESSION_ID": "guess"}):
        answer = lab.post("arrive", 3, start=start(PROTOCOL, 3, recruitment=ids))
        assert (answer.status_code, answer.json()["reason"], len(answer.json())) == (
            403,
            "taken",
            2,
        )
    for path in ("/progress", "/records", "/records?token=", "/progress?token=é"):
        assert lab.client.get(path).status_code == 403
    assert lab.client.get("/%2e%2e/data/study.sqlite").status_code == 404
    download = lab.client.get("/records", params={"token": lab.database.token})
    assert [json.loads(line) for line in download.text.splitlines()] == lab.stored()
    assert "default-src 'self'" in lab.client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("change", "status"),
    [({"trial": 14}, 403), ({"home": 9}, 403), ({"response": 0}, 403), ({"elapsed": -1}, 400)],
)
def test_what_is_no_trial_of_theirs_is_refused(lab, change, status):
    record = trials(PROTOCOL, lab.join(1, 0))[0] | change
    assert lab.post("save", 1, records=[record]).status_code == status
    assert len(lab.stored()) == 1


def test_a_page_of_an_earlier_design_is_told_to_reload(lab):
    assert (
        "reload" in lab.post("claim", 1, start=start(PROTOCOL, 1, study="other")).json()["message"]
    )


def test_size_and_rate_are_limited_for_one_and_not_for_the_class(lab, monkeypatch):
    assert lab.client.post("/api/save", content=b"[" * (server.MOST_BYTES + 1)).status_code == 413
    assert lab.client.post("/api/save", content=b"[" * 10_000).status_code == 400
    monkeypatch.setattr(server, "PER_PERSON", RateLimitItemPerHour(3))
    statuses = [lab.post("arrive", 1, start=start(PROTOCOL, 1)).status_code for _ in range(4)]
    assert statuses == [200, 200, 200, 429]
    assert all(lab.post("arrive", n, start=start(PROTOCOL, n)).is_success for n in range(2, 202))
    monkeypatch.setattr(server, "PER_ADDRESS", RateLimitItemPerHour(1))
    assert [lab.client.get("/").status_code for _ in range(2)] == [200, 429]


def test_a_damaged_or_later_database_is_left_alone(lab, tmp_path):
    lab.database.connection.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="has format 2"):
        lab.restart()
    (tmp_path / "study.sqlite").write_text("not a database, but long enough to be read as one")
    with pytest.raises(InputError, match="left as it is"):
        Database(tmp_path)
