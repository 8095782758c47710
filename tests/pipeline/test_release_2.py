"""With release 2's results in place, the workflow makes the same tables, and nothing costly
but the fits of `memory`, whose search was too short."""

import base64
import csv
import json
import os
import shutil

import pandas as pd
import pytest

from collecting import collecting
from relatum import cli
from relatum.adaptation.training.records import SHARD
from relatum.adaptation.training.rounds import ROUND
from relatum.collect.database import Database
from relatum.core.tables import read_table
from support import ROOT, Project

pytestmark = pytest.mark.long
FOLDER = ROOT / "tests/fixtures/release_2"
WRITTEN = 1_700_000_000  # the time that every restored file gets
TABLES = [
    *(f"results/adaptation/{name}/networks.csv" for name in ("sweep", "searched")),
    *(f"results/alignment/own/{name}.csv" for name in ("fits", "predictions", "scores")),
    *(f"results/alignment/own/{name}.csv" for name in ("evidence", "posteriors")),
    *(f"results/alignment/pilot/{name}.csv" for name in ("fits", "trials", "sessions")),
    *(f"results/alignment/pilot/{name}.csv" for name in ("displays", "clicks")),
]
COSTLY = {
    *("generate_stimuli", "train_shard"),
    *("fit_network", "weigh_network", "weigh_model"),
}


def restore(folder, records):
    """A copy, with what release 2 kept in .snakemake, or without."""
    shutil.copytree(FOLDER, folder)
    if records:
        project = Project(folder)
        for name, record in json.loads((folder / "snakemake_records.json").read_text()).items():
            key = base64.urlsafe_b64encode(name.encode()).decode()
            project.write(f".snakemake/metadata/{key}", json.dumps(record))
        for name, text in json.loads((folder / "relatum_records.json").read_text()).items():
            project.write(f".snakemake/relatum/{name}", text)
    for path in folder.rglob("*"):
        os.utime(path, (WRITTEN, WRITTEN))
    return folder


def stored(folder):
    """Each costly or collected file, with its bytes."""
    kinds = {"shards", "fits", "weighings", "collected"}
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {it: (folder / it).read_bytes() for it in files if kinds & {*it.parts[:4]}}


@pytest.mark.parametrize(
    "records",
    [True, pytest.param(False, marks=pytest.mark.slow)],
    ids=["with records", "without records"],
)
def test_the_same_tables_with_only_a_short_search_made_again(tmp_path, records):
    project = Project(restore(tmp_path / "hers", records), warm=True)
    jobs = project.run(*TABLES, "--forcerun", "read_trials", "read_collected", "collect_networks")
    assert not COSTLY & set(jobs)
    assert project.console.count("made again") == 1
    assert "2 stored fits of `memory` will be made again" in project.console
    then, now = stored(FOLDER), stored(project.folder)
    assert len(then) == 34 and then.items() <= now.items()
    assert [it.parts[3:6] for it in now.keys() - then] == [("fits", "data", "memory")] * 2
    for name in TABLES:
        assert (project.folder / name).stat().st_mtime > WRITTEN, name
        before = read_table(FOLDER / name).drop(columns="reason", errors="ignore")  # mere wording
        now = read_table(project.folder / name)[before.columns]
        if name.endswith(("own/fits.csv", "own/predictions.csv")):
            now, before = (each[each["model"] != "memory"] for each in (now, before))
        pd.testing.assert_frame_equal(now, before, check_dtype=False, rtol=1e-9, obj=name)


def test_a_searchs_rounds_open_and_count_the_networks_of_its_shards():
    folder = FOLDER / "results/adaptation/searched"
    first, last = map(ROUND.read, sorted(folder.glob("search/*.json")))
    assert (first.is_last, last.is_last) == (False, True)
    trained = sum(
        len({it.network for it in SHARD.read(path).records})
        for path in folder.glob("shards/*.json")
    )
    assert sum(networks for _, networks in last.cells) == trained == 18


def test_the_server_opens_its_database_and_everyone_is_listed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(restore(tmp_path / "hers", records=False))
    database = Database(tmp_path / "hers/collected/pilot")
    runs = database.runs()
    assert {each.study for each in runs} == {collecting().protocol(5).id}
    assert (database.token, [each.done for each in runs]) == ("not-a-secret", [13, 13, 5])
    database.close()
    cli.people(cli.CONFIG, "pilot")
    people = csv.DictReader(capsys.readouterr().out.splitlines())
    assert [(it["status"], it["n_trials"], it["PROLIFIC_PID"]) for it in people] == [
        ("finished", "13", "simulated0"),
        ("finished", "13", "simulated1"),
        ("unfinished", "5", "simulated2"),
        ("finished", "13", ""),  # from the download
    ]
