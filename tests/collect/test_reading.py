"""From records in a folder to tables."""

import io
import json
import os
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collecting import PILOT, SHORT, collected, collecting, start, trials
from relatum import cli
from relatum.behaviour.exclusions import screen
from relatum.collect.database import Database
from relatum.collect.records import RECORD
from relatum.collect.selection import participants, write_roster
from relatum.collect.tables import read_collected
from relatum.core.errors import InputError
from relatum.data.description import describe_trials
from relatum.data.import_log import ImportLog
from relatum.pipeline.config import load_config
from relatum.pipeline.run import Run

PROTOCOL, READING = collecting().protocol(0), collecting().reading()


def person(number, count=None, protocol=PROTOCOL, **changes):
    first = start(protocol, number, number, **changes)
    return [first, *trials(protocol, first, count)]


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def read(folder, *records, protocol=PROTOCOL):
    if records:
        (folder / "data.txt").write_text(lines(record for own in records for record in own))
    return read_collected("pilot", folder, protocol, READING)


def statuses(folder, *records):
    tables, account = read(folder, *records)
    return list(tables["sessions"]["status"]), " ".join(account.notes)


@settings(max_examples=8)
@given(st.randoms(use_true_random=False))
def test_the_order_the_files_and_repeats_change_nothing(random):
    records = [*person(1), *person(2, 8)]
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as many:
        expected, before = read(Path(one), records)
        mixed = random.sample(records + records[::3], len(records) + len(records[::3]))
        cut = random.randrange(1, len(mixed))
        Path(many, "A.JSON").write_text(json.dumps(mixed[:cut], indent=1), "utf-16")
        Path(many, "b.txt").write_text("".join(map(json.dumps, mixed[cut:])), "utf-8-sig")
        Path(many, "notes.csv").write_text("who,paid\nann,[yes")
        found, account = read(Path(many))
    assert account.notes == before.notes
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table)


@pytest.mark.parametrize(
    "design",
    [
        {"houses": [[1.234, 5.678], [1000.5, 2.125], [3, 3]], "blocks": 1},
        {"items": 12, "observation_rounds": 0, "blocks": 2},
    ],
)
def test_any_design_with_an_early_dropout(tmp_path, design):
    protocol = collecting(design=design).protocol(0)
    first_choice = int(protocol.trial_list(0).is_choice.argmax()) + 1
    people = [person(1, protocol=protocol), person(2, first_choice + 1, protocol=protocol)]
    table = read(tmp_path, *people, protocol=protocol)[0]["trials"]
    expected = pd.DataFrame(protocol.trial_list(1).columns())
    own = table[: protocol.trials].astype({"block": float})
    pd.testing.assert_frame_equal(own[list(expected)], expected, check_dtype=False)
    assert own["rt"].dropna().tolist() == [it["rt"] for it in people[0] if it.get("rt")]


def test_who_counts(tmp_path):
    ids = {"recruitment": {"PROLIFIC_PID": "abc"}}
    wrong, gap = person(5), person(6)
    wrong[1]["home"] += 1
    del gap[3]
    found, warned = statuses(
        tmp_path,
        person(0, 0, **ids),  # saw nothing, and so may come again
        person(1, 2, **ids),
        person(2, **ids),
        person(3, 4),
        person(4, simulated=True),
        wrong,
        gap,
        person(7)[1:],
    )
    assert found == [
        *["no_answers"] * 2,
        "second_visit",
        "unfinished",
        "simulated",
        "not_the_list",
        "gaps",
    ]
    for cause in ("taken part before", "not those of their list", "lack trials", "first record"):
        assert cause in warned


def test_people_at_work_are_held_to_the_design_and_not_to_each_other(tmp_path):
    tables, account = read(tmp_path, person(0), *(person(number, 10) for number in range(1, 9)))
    about = describe_trials(tables["trials"], READING, account)
    people = screen(tables["trials"], about, collecting().screening())["participants"]
    assert list(people["status"]) == ["kept"] + ["incomplete"] * 8
    assert set(people["reason"][1:]) == {"1 of 3 trials in block 2"}


def test_lowering_participants_keeps_the_lists_that_were_handed_out(tmp_path):
    (tmp_path / "data.txt").write_text(lines(person(70, 2)))
    (tmp_path / "._study.sqlite").write_text("what macOS leaves on a shared disk")
    own = {"collect": {"participants": 4, "folder": str(tmp_path)}, "design": SHORT}
    study = Run({"alignment": {"datasets": {"a": own}}}).studies["alignment"].rules
    assert study.collection.build_experiment("a").settings["lists"] == 71


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_read_only_folder_is_read_whole(journal):
    """Also one that a killed server of release 2 left, with records in its write-ahead log."""
    with tempfile.TemporaryDirectory() as name:
        database = Database(Path(name, "live"))
        database.connection.execute(f"PRAGMA journal_mode = {journal}")
        first, *rest = map(RECORD.validate_python, person(1))
        database.add_records(database.add_run(first, "key", 0), rest, 0)
        folder = shutil.copytree(
            Path(name, "live"), Path(name, "archive"), ignore=shutil.ignore_patterns("*-shm")
        )
        for path in (*folder.iterdir(), folder, Path(name)):
            path.chmod(0o555)
        before, user = sorted(folder.iterdir()), os.geteuid()
        os.seteuid(user or 65534)  # since root may write anywhere
        try:
            found = participants("pilot", folder, PROTOCOL, ImportLog())
        finally:
            os.seteuid(user)
        assert ([it.status for it in found], sorted(folder.iterdir())) == (["finished"], before)


def test_a_clusters_job_does_not_open_the_database(tmp_path, monkeypatch):
    collected(tmp_path, 1)
    monkeypatch.chdir(tmp_path)
    config = {"alignment": {"datasets": {"pilot": PILOT}}}
    planned = Run(config).studies["alignment"]
    Path("collected/pilot/study.sqlite").write_text("no database, as whoever opens it will find")
    for name, value in planned.variables().items():
        monkeypatch.setenv(name, value)
    assert Run(config).studies["alignment"].tables("pilot") == planned.tables("pilot")


def test_any_id_of_the_roster_can_be_excluded(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "collected/pilot").mkdir(parents=True)
    ids = {"PROLIFIC_PID": "5f0c0ffee", "STUDY_ID": "ours"}
    read(folder, person(1), person(2, 0), person(3, recruitment=ids), person(4, simulated=True))

    def check(*listed):
        own = PILOT | {"exclusions": {"participants": listed}}
        cli.CONFIG.write_text(json.dumps({"alignment": {"datasets": {"pilot": own}}}))
        cli.check(cli.CONFIG)
        return capsys.readouterr().out

    said = check("p-000000000002", "5F0C0FFEE", "simulated-000000000004")
    assert "Excluded: 1 of 2\n    listed, named in the config: p-000000000003" in said
    for unknown in ("p-000000000009", "ours"):
        with pytest.raises(InputError, match=f"lists '{unknown}', but nobody"):
            check(unknown)


def test_a_damaged_file_is_refused_until_it_is_moved(tmp_path):
    (cut := tmp_path / "cut.json").write_text(json.dumps(person(3))[:-200])
    with pytest.raises(InputError, match=r"cut\.json is damaged.*Move it out of"):
        read(tmp_path, person(1))
    cut.unlink()
    assert statuses(tmp_path)[0] == ["finished"]


def test_what_may_be_wrong_is_said(tmp_path):
    late, twice = person(1), person(2, texts="edited")
    late[2]["durations"]["monster"] = 9000
    twice.append(twice[7] | {"response": (twice[7]["response"] + 1) % 3, "elapsed": 1e9})
    found, warned = statuses(tmp_path, late, twice)
    assert found == ["finished", "finished"]
    for cause in ("2 versions of the texts", "a trial twice", ": 1 of "):
        assert cause in warned


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (collecting(design=SHORT | {"blocks": 3}).protocol(0), "`blocks` was 2, and is now 3"),
        (collecting(timings={"monster": 500}).protocol(0), "`timings.monster` was 3000"),
        (collecting().protocol(1), "`seed` was 0"),
        (collecting(design=SHORT | {"houses": [[1, 1], [2, 2], [3, 9]]}).protocol(0), "have moved"),
    ],
)
def test_a_changed_design_is_explained(tmp_path, other, cause):
    (tmp_path / "robot.txt").write_text(lines(person(1, simulated=True)))
    assert [it.status for it in participants("pilot", tmp_path, other, ImportLog())] == [
        "other_design"
    ]
    with pytest.raises(InputError, match=cause):
        read(tmp_path, person(2, 0), protocol=other)
    assert collecting(99, consent="other.md").protocol(0).id == PROTOCOL.id


def test_the_protocol_of_data_that_were_collected_stays_the_same():
    """Or an upgrade would refuse everyone's data."""
    assert collecting(design={}).protocol(0).id == "5f3649006f41a8bb"


def test_the_roster_is_inert_in_a_spreadsheet(tmp_path):
    read(tmp_path, person(1, recruitment={"participant": "=1+1\x1b", "PROLIFIC_PID": "abc"}))
    write_roster(participants("pilot", tmp_path, PROTOCOL, ImportLog()), said := io.StringIO())
    assert said.getvalue().endswith(",False,abc,,,'=1+1\n")


@pytest.mark.parametrize(
    ("collect", "cause"),
    [
        ({"folder": "results/mine"}, "not safe"),
        ({"folder": "."}, "collected data alone"),
        ({"folder": "collected"}, "a `folder` of its own"),
        ({"completion_url": "javascript:alert(1)"}, "completion_url"),
        ({"participants": 10**6}, "less than or equal to 5000"),
    ],
)
def test_a_wrong_config(collect, cause):
    datasets = {
        "a": {"collect": {"participants": 4} | collect},
        "b": {"collect": {"participants": 4}},
    }
    with pytest.raises(InputError, match=cause):
        load_config({"alignment": {"datasets": datasets}})
