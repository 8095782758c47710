"""The server's answers, with no browser."""

import asyncio
import json
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from limits import RateLimitItemPerHour

from collecting import SHORT, collecting, start, trials
from relatum.collect import server
from relatum.collect.admission import next_list
from relatum.collect.database import Database, saved_records
from relatum.collect.live import Edition
from relatum.core.errors import InputError
from serving import DATASET, PROTOCOL, Lab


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
    page = lab.page()
    assert "<th>Alignment, rotation</th>" in page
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
    assert lab.client.get("/%2e%2e/collected/pilot/study.sqlite").status_code == 404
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


def test_only_every_trial_earns_the_address_and_the_code(lab):
    records = trials(PROTOCOL, lab.join(1, 0))
    for part, done in ((records[-2:], 0), (records[:6] + records[8:], 3)):
        known = lab.post("save", 1, records=part).json()
        assert (known["done"], known["completion"], known["code"]) == (done, None, None)
        assert "People: 0 of 4" in lab.page()
    known = lab.post("save", 1, records=records[6:8]).json()
    assert (known["done"], known["code"], known["answered"]) == (13, "C0DE", False)
    answers = {"relatum": 1, "run": known["run"], "trial": 0, "trial_type": "answers"}
    for text in ("first", "second"):
        assert lab.post("save", 1, records=[answers | {"answers": {"a": text}}]).json()["answered"]
    assert [it["answers"] for it in lab.stored() if "answers" in it] == [{"a": "first"}]


def test_a_browser_that_finished_by_a_link_is_known_at_the_plain_address(lab):
    first = lab.join(1, recruitment={"PROLIFIC_PID": "abc"})
    known = lab.post("arrive", 1, start=first | {"recruitment": {}}).json()
    assert (known["run"], known["done"]) == (first["run"], 13)
    assert lab.post("claim", 1, start=start(PROTOCOL, 2)).json()["reason"] == "elsewhere"


def test_a_mailed_file_completes_a_run_and_keeps_its_place(lab):
    first = lab.join(1, 5)
    lab.now += 3600
    assert "<td>0</td><td>0</td><td>1</td>" in lab.page()
    file = lab.database.path.with_name("responses.json")
    file.write_text(json.dumps([first, *trials(PROTOCOL, first)[10:]])[:-50])
    assert "responses.json is damaged" in lab.page()
    assert lab.post("arrive", 2, start=start(PROTOCOL, 2)).is_success
    file.write_text(json.dumps([first, *trials(PROTOCOL, first)[10:]]))
    assert "People: 1 of 4" in (page := lab.page()) and "damaged" not in page
    assert "<td>1</td><td>0</td><td>0</td>" in page
    assert lab.join(2)["list"] == 1
    assert lab.post("arrive", 1, start=first).json()["code"] == "C0DE"


def test_nothing_is_acknowledged_while_the_folder_is_gone(lab, caplog):
    first, folder = lab.join(1, 5), lab.database.path.parent
    moved = folder.rename(lab.folder / "elsewhere")
    assert lab.post("save", 1, records=trials(PROTOCOL, first)).status_code == 503
    moved.rename(folder)
    assert lab.post("save", 1, records=trials(PROTOCOL, first)).json()["done"] == 13
    assert "Nothing is being saved" not in lab.page()
    saved = lab.stored()
    shutil.rmtree(folder)
    assert lab.post("arrive", 1, start=first).status_code == 503
    assert "has been deleted" in lab.page() and "has been deleted" in caplog.text
    assert [json.loads(line) for line in lab.page("records").splitlines()] == saved


def test_a_full_disk_is_told_once_and_loses_nothing(lab, caplog):
    records = trials(PROTOCOL, lab.join(1, 0))
    lab.database.connection.execute("PRAGMA max_page_count = 1")  # or as many as it has
    assert [lab.post("save", 1, records=records).status_code for _ in range(2)] == [503, 503]
    assert lab.post("arrive", 1, start=start(PROTOCOL, 1)).json()["done"] == 0
    assert "disk is full" in lab.page() and caplog.text.count("disk is full") == 1
    lab.database.connection.execute("PRAGMA max_page_count = 1000")
    assert lab.post("save", 1, records=records).json()["done"] == 13
    assert "disk is full" not in lab.page() and len(lab.stored()) == 27


def test_the_one_file_holds_all_that_was_acknowledged(lab):
    lab.join(1, 5)
    assert list(lab.database.path.parent.iterdir()) == [lab.database.path]
    assert len(saved_records(shutil.copy(lab.database.path, lab.folder / "copy"))) == 11


def test_the_site_needs_no_file_and_is_sent_once(lab):
    shutil.rmtree(lab.folder / "site")
    page = lab.client.get("/")
    assert (page.text, page.headers["content-type"]) == ("The study", "text/html; charset=utf-8")
    assert lab.client.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304


def test_edits_are_served_unless_they_would_change_the_design_under_people(lab):
    (consent := lab.folder / "consent.md").write_text("First")
    served, builds = "", []

    def edit(meanwhile=lambda: None, **keys):
        nonlocal served

        def build():
            builds.append(meanwhile())
            return shutil.copy(consent, lab.folder / "site/index.html").parent

        dataset = collecting(consent=str(consent), folder=str(lab.database.path.parent), **keys)
        edition = Edition(dataset.protocol(0), dataset.collect, build)
        served = asyncio.run(lab.study.update(lambda: edition, served))
        return lab.client.get("/").text

    longer = SHORT | {"blocks": 3}
    lab.join(1, simulated=True)
    assert (edit(design=longer), lab.study.admission.protocol.trials) == ("First", 19)
    assert (edit(), edit(), len(builds)) == ("First", "First", 2)
    consent.write_text("Second")
    assert edit(lambda: lab.join(2, 0), design=longer) == "First"
    assert "`blocks` was 2, and is now 3" in lab.page()
    assert edit(participants=9) == "Second"
    assert "0 of 9" in (page := lab.page()) and "`blocks`" not in page
    consent.unlink()
    assert edit() == "Second" and "there is no file" in lab.page()


def test_200_at_once_lose_nothing_while_the_data_are_read(tmp_path):
    lab = Lab(tmp_path, DATASET.collect.model_copy(update={"participants": 200}))
    writes = []
    lab.database.connection.set_trace_callback(lambda it: it == "COMMIT" and writes.append(it))

    async def take_part(client, number):
        first, key = start(PROTOCOL, number), f"{number:032x}"
        first["list"] = (await client.post("claim", json={"key": key, "start": first})).json()[
            "list"
        ]
        records = trials(PROTOCOL, first)
        for part in (records[:9], records[9:18], records[18:]):
            known = (await client.post("save", json={"key": key, "records": part})).json()
        return known["list"], known["done"]

    async def everyone():
        transport = httpx2.ASGITransport(lab.client.app)
        async with httpx2.AsyncClient(transport=transport, base_url="http://lab/api/") as client:
            return await asyncio.gather(*(take_part(client, number) for number in range(200)))

    with ThreadPoolExecutor() as pool:
        work = pool.submit(asyncio.run, everyone())
        while not wait([work], 0.2).done:
            saved_records(lab.database.path)
    assert sorted(work.result()) == [(number, 13) for number in range(200)]
    assert len(lab.stored()) == 200 * 27 and len(writes) < 200
