"""Collected data in the real workflow."""

import json
import re

import pytest

from collecting import SHORT, collecting, holding, start, trials
from relatum import cli
from relatum.collect.admission import Admission
from relatum.collect.database import Database
from relatum.collect.records import RECORD
from relatum.core.tables import read_table
from unpacking import all_text

pytestmark = pytest.mark.long
PID = "5f0c0ffee5f0c0ffee5f0c0f"


@pytest.mark.slow
def test_from_nobody_to_three_pilots_and_one_more(project, monkeypatch, capsys):
    own = {"collect": {"participants": 8}, "design": dict(SHORT), "models": ["random"]}
    project.configure(alignment={"datasets": {"pilot": own}}).run()
    assert "relatum serve pilot" in project.console
    assert "Nobody has finished" in project.result("report.html").read_text()

    dataset, database = collecting(), Database(project.folder / "collected/pilot")
    admission = Admission(database, protocol := dataset.protocol(0), dataset.collect)

    def take_part(number, count=None):
        ids = {"PROLIFIC_PID": f"{PID}{number}"}
        first = start(protocol, number, run=f"cafe{number:08}", recruitment=ids)
        first["list"] = admission.claim(RECORD.validate_python(first), str(number)).list
        admission.save(
            [RECORD.validate_python(each) for each in trials(protocol, first, count)], str(number)
        )

    for number in range(3):
        take_part(number)
    take_part(9, count=0)
    own["exclusions"] = {"participants": ["p-cafe00000009"]}
    project.configure(alignment={"datasets": {"pilot": own}})
    assert project.run()["fit_model"] == 3  # with the server's connection still open
    page = project.result("report.html").read_text()
    assert "3 participants" in page and "must wait" in page and "Each participant" in page
    written = [path for path in project.folder.glob("[rl]*/**/*") if path.is_file()]
    assert not [path for path in written if PID.encode() in path.read_bytes()]
    assert "p-cafe00000001" in project.result("alignment/pilot/sessions.csv").read_text()
    assert "p-cafe00000001" not in all_text(page)

    shared = project.result("alignment/pilot/psych-ds")
    described = json.loads((shared / "dataset_description.json").read_text())
    files = sorted((shared / "data").iterdir())
    assert all(re.fullmatch(r"([a-z]+-[a-zA-Z0-9]+_)+data\.csv", path.name) for path in files)
    _, people, rows = tables = [read_table(path) for path in files]
    columns = {column for table in tables for column in table}
    assert {each["name"] for each in described["variableMeasured"]} == columns
    assert "report_label" not in columns  # or the shared ages would be linked to the page
    assert (described["@type"], len(people), len(rows)) == ("Dataset", 3, 3 * 13)
    accuracy = rows.query("kind == 'choice'").groupby("participant")["correct"].mean()
    assert accuracy.tolist() == pytest.approx(people["mean_accuracy"].tolist())

    take_part(3)
    assert project.run("results/alignment/pilot/fits.csv")["fit_model"] == 1

    project.write(notes := "results/alignment/pilot/notes.txt", "p-cafe00000001 was sleepy")
    hers = holding(project.folder, "cafe00000001")
    kinds = ("/fits/data/", "/people/data/", "outdated/", "psych-ds/", "tables.xlsx", "collected/")
    assert all(any(kind in file for file in hers) for kind in kinds)
    monkeypatch.chdir(project.folder)
    cli.remove_people(cli.CONFIG, "pilot", [f"{PID}1", "p-cafe00000009"], is_withdrawal=True)
    assert f"yours to see to: config.yaml, {notes}\n" in capsys.readouterr().out
    assert holding(project.folder, "cafe00000001", f"{PID}1") == [notes]
    assert holding(project.folder, "cafe00000009") == ["config.yaml"]
    assert not [it for it in project.result("").rglob("*") if it.suffix in (".html", ".png")]
    assert not project.run("results/alignment/pilot/fits.csv")["fit_model"]
    fitted = project.table("alignment/pilot/fits.csv")["participant"]
    assert list(fitted) == [f"p-cafe0000000{number}" for number in (0, 2, 3)]

    database.close()
    database.path.rename(aside := project.folder / "aside")
    project.run()
    assert [it.name for it in project.result("alignment/pilot").glob("*.*")] == ["notes.txt"]
    aside.rename(database.path)
    saved = database.path.read_bytes()
    project.run("results/alignment/pilot/trials.csv", "--forceall")
    project.run("--delete-all-output")
    assert database.path.read_bytes() == saved and not project.result("report.html").exists()

    own["design"]["blocks"] = 3
    refusal = project.configure(alignment={"datasets": {"pilot": own}}).refusal("experiment")
    assert "`blocks` was 2, and is now 3. People who took the earlier one: 3" in refusal
