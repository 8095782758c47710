"""`relatum people --withdraw` and `--discard`, on the data. The results are in test_collected."""

import io
import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collecting import PILOT, SHORT, holding, start, trials
from relatum import cli
from relatum.collect.gathering import gather
from relatum.data.import_log import ImportLog
from relatum.pipeline.withdrawal import remove
from serving import PROTOCOL, Lab

FOLDER = Path("collected/pilot")
RUN, PID = "abcdef000001", "5f0c0ffee5f0c0ffee5f0c0f"
HERS = {"run": RUN, "recruitment": {"PROLIFIC_PID": PID, "SESSION_ID": "5e5510f5e5510f"}}


def person(number, **changes):
    first = start(PROTOCOL, number, number, **changes)
    return [first, *trials(PROTOCOL, first)]


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def archive(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in files.items():
            file.writestr(name, text)
    return content.getvalue()


def everyone(folder=FOLDER):
    return {it.run: (it.start, it.shown, it.ended) for it in gather(folder, ImportLog())}


@pytest.fixture
def people(tmp_path, monkeypatch, capsys):
    """Runs the command, and returns all that it said."""
    monkeypatch.chdir(tmp_path)
    FOLDER.mkdir(parents=True)
    cli.CONFIG.write_text(json.dumps({"alignment": {"datasets": {"pilot": PILOT}}}))

    def command(*options, typed="", at_a_terminal=False):
        monkeypatch.setattr(sys, "argv", ["relatum", "people", "pilot", *options])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        sys.stdin.isatty = lambda: at_a_terminal
        try:
            cli.main()
        except SystemExit as stop:
            print(stop)
        return "".join(capsys.readouterr())

    return command


def test_from_a_running_server_with_her_tab_still_open(people, tmp_path):
    lab = Lab(tmp_path)
    _, hers, _ = lab.join(1), lab.join(2, 12, **HERS), lab.join(3, 4)
    others = {run: it for run, it in everyone().items() if run != RUN}
    assert "Erased from collected/pilot/study.sqlite" in people("--withdraw", PID.upper())
    for key, path, body in (
        (2, "save", {"records": trials(PROTOCOL, hers)}),
        (2, "claim", {"start": hers}),
        (4, "claim", {"start": start(PROTOCOL, 4, recruitment={"PROLIFIC_PID": PID})}),
    ):
        assert lab.post(path, key, **body).json()["reason"] == "withdrawn"
    assert everyone() == others
    assert not holding(tmp_path, RUN, *HERS["recruitment"].values(), f"{hers['began']}")
    assert lab.join(5)["list"] == hers["list"]
    assert lab.post("save", 3, records=trials(PROTOCOL, start(PROTOCOL, 3, 2))).json()["done"] == 13


def test_from_the_log_that_a_killed_server_of_release_2_left(people, tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("earlier"))
    lab.database.connection.execute("PRAGMA journal_mode = WAL")
    lab.join(1), lab.join(2, **HERS)
    shutil.copytree(lab.database.path.parent, FOLDER, dirs_exist_ok=True)
    assert holding(FOLDER, PID) == ["study.sqlite-wal"]
    people("--withdraw", RUN)
    assert not holding(FOLDER, RUN, PID)
    assert [len(shown) for _, shown, _ in everyone().values()] == [13]


def test_from_every_kind_of_download_and_from_a_later_one(people, tmp_path):
    hers, again = person(2, **HERS), person(4, **HERS | {"run": "abcdef000002"})
    entries = [
        {"id": number, "componentResults": [], "urlQueryParameters": link}
        for number, link in enumerate([{}, {"participant": "her lab id"}, {"PROLIFIC_PID": PID}], 1)
    ]
    export = {
        "study_result_1/comp-result_1/data.txt": lines(person(1)),
        "study_result_2/comp-result_2/data.txt": lines(hers),
        "study_result_1/comp-result_1/files/picture.png": b"\x89PNG\0",
        "metadata.json": json.dumps({"data": [{"studyResults": entries}]}),
    }
    (FOLDER / "all.zip").write_bytes(archive({"export.jrzip": archive(export)}))
    (FOLDER / f"responses-{RUN}.json").write_text(json.dumps([hers[0], *hers[20:]]))
    (FOLDER / "plain.txt").write_text(lines(again + person(3)), "utf-16")
    (FOLDER / "payments.csv").write_text(notes := f"{PID},£3\nsomeone else,£3")
    others = {run: it for run, it in everyone().items() if "abcdef" not in run}

    said = people("--withdraw", f"p-{RUN}")
    assert "2 of 4" in said and "yours to see to: collected/pilot/payments.csv\n" in said
    assert "batch session" in said and "DataPipe" in said
    assert holding(tmp_path, "abcdef", PID, "her lab id") == ["collected/pilot/payments.csv"]
    assert (everyone(), (FOLDER / "payments.csv").read_text()) == (others, notes)
    left = zipfile.ZipFile(io.BytesIO(zipfile.ZipFile(FOLDER / "all.zip").read("export.jrzip")))
    assert json.loads(left.read("metadata.json")) == {"data": [{"studyResults": entries[:1]}]}
    assert left.read("study_result_1/comp-result_1/files/picture.png") == b"\x89PNG\0"

    (FOLDER / "payments.csv").unlink()
    export["study_result_5/data.txt"] = lines(person(5, **HERS | {"run": "abcdef000003"}))
    (FOLDER / "later.jrzip").write_bytes(archive(export))
    assert everyone() == others and "a later file holds them: 2" in people()
    assert "Erased from collected/pilot/later.jrzip" in people("--withdraw")
    assert (everyone(), holding(tmp_path, "abcdef", PID)) == (others, [])
    assert "No file in" in people("--withdraw", f"p-{RUN}")


@settings(max_examples=15)
@given(st.randoms(use_true_random=False))
def test_nobody_else_loses_a_record_however_files_are_laid_out(random):
    records = [*person(1)[:5], *person(2, **HERS)[:5], *person(3)[:5]]
    random.shuffle(records)
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        patch.chdir(name)
        FOLDER.mkdir(parents=True)
        while records:
            own = [records.pop() for _ in range(random.randint(1, len(records)))]
            forms = [lines(own), json.dumps(own, indent=1), "".join(json.dumps([it]) for it in own)]
            text = random.choice(forms).encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))
            suffix, content = random.choice([("JSON", text), ("zip", archive({"a/b.txt": text}))])
            (FOLDER / f"{len(records)}.{suffix}").write_bytes(content)
        others = {run: it for run, it in everyone().items() if run != RUN}
        remove("pilot", FOLDER, Path("results/alignment/pilot"), [RUN], is_withdrawal=True)
        assert (everyone(), holding(Path(), RUN, PID)) == (others, [])


@pytest.mark.parametrize(
    ("options", "typed", "at_a_terminal", "cause"),
    [
        (["--withdraw", RUN, "p-00000000000f"], "", False, "has the id 'p-00000000000f'"),
        (["--withdraw", "abcdef"], "", False, "nobody in pilot has"),
        (["--withdraw", "ours"], "", False, "nobody in pilot has"),
        (["--withdraw", ""], "", False, "nobody in pilot has"),
        (["--withdraw"], "", False, "Give an id"),
        (["--withdraw", RUN], "yes\n", True, 'type "withdraw 1"'),
        (["--withdraw", "p-000000000001"], "", False, "have the same lab id"),
        (["--discard"], "", False, 'type "discard 3"'),
        (["--discard"], "discard 2\n", True, 'type "discard 3"'),
    ],
)
def test_in_any_doubt_nothing_is_removed(people, options, typed, at_a_terminal, cause):
    ids = {"recruitment": {"participant": "P01", "STUDY_ID": "ours"}}
    text = lines([*person(1, **ids), *person(2, **HERS), *person(3, **ids)])
    (FOLDER / "data.txt").write_text(text)
    said = people(*options, typed=typed, at_a_terminal=at_a_terminal)
    assert cause in said and "nothing was removed" in said.lower()
    assert [it.read_text() for it in FOLDER.iterdir()] == [text]


def test_a_run_that_is_under_way_would_write_them_again(people):
    (FOLDER / "data.txt").write_text(lines(person(2, **HERS)))
    Path(".snakemake/locks").mkdir(parents=True)
    Path(".snakemake/locks/0.output.lock").touch()
    assert "a run is under way" in people("--withdraw", RUN) and list(everyone()) == [RUN]


def test_one_of_two_with_a_lab_id_can_go_alone_and_the_id_can_be_given_again(people, tmp_path):
    ids = {"recruitment": {"participant": "P01"}}
    (FOLDER / "data.txt").write_text(lines([*person(1, **ids), *person(2, **ids)]))
    people("--discard", "p-000000000001", typed="discard 1\n")
    assert list(everyone()) == ["000000000002"]
    people("--withdraw", "P01", typed="withdraw 1\n", at_a_terminal=True)
    Lab(tmp_path).join(3, **ids)
    assert list(everyone()) == ["000000000003"]


def test_discarding_a_pilot_frees_the_design_and_its_ids(people, tmp_path):
    lab = Lab(tmp_path)
    lab.join(1, **HERS)
    (FOLDER / "export.txt").write_text(export := lines(person(2)))
    longer = PILOT | {"design": SHORT | {"blocks": 3}}
    cli.CONFIG.write_text(json.dumps({"alignment": {"datasets": {"pilot": longer}}}))
    assert "has changed since" in people()
    people("--discard", typed="discard 2\n")
    assert not holding(tmp_path, RUN, PID, "000000000002")
    (FOLDER / "export.txt").write_text(export)
    assert "Nobody is in" in people()
    assert lab.join(3, recruitment=HERS["recruitment"])["list"] == 0
