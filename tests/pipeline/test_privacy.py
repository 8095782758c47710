"""The page is made to be sent. Marked ids, ages, genders and secrets must be nowhere in it."""

import io
import re

import pandas as pd
import pytest

from collecting import SHORT, collected
from support import GUESSING, TINY_FITS, Project, few_people
from unpacking import all_text, downloads

pytestmark = pytest.mark.long

# Each mark has `zq` in it, and each age the decimals .4375.
IDS = [f"zqid{number}" for number in range(1, 9)]
SECRETS = {
    "completion_url": "http://127.0.0.1/complete?cc=zqsecretcode",
    "datapipe": "zqsecretpipe",
    "datapipe_api": "http://me:zqsecretpassword@127.0.0.1/api",
}
FAILING = GUESSING.replace("def predict", "def usual") + (
    "def predict(task, parameters, rng, token):\n    return usual(task, parameters, rng) * np.nan\n"
)


def marked_trials():
    """The first is too old, the second dropped out, and the fourth has a gender of their own."""
    trials = few_people(len(IDS)).query("block <= 2 and kind == 'choice'")
    number = trials["participant"].factorize()[0]
    trials = trials.assign(
        participant=[IDS[i] for i in number],
        age=[[93.4375, 21.4375, 22.4375, 23.4375, 24.4375, 25.4375, 26, 27][i] for i in number],
        gender=[["zqcommon", "zqrare"][int(i == 3)] for i in number],
    )
    return trials[(number != 1) | (trials["block"] == 1)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    home = tmp_path_factory.mktemp("zqhome")
    project, trials = Project(home / "study", warm=True), marked_trials()
    for who, rows in trials.groupby("participant"):
        project.write(f"zqfolder/{who}.csv", rows.to_csv(index=False))
    project.write("zqfolder/zqid99.csv", "ignored")
    project.write("zqfolder/zqid98.csv", "no,trials\n1,2\n")
    project.write("failing.py", FAILING)
    halves = trials["participant"].map({it: ["zweig", "zwirn"][i % 2] for i, it in enumerate(IDS)})
    trials.assign(g=halves).to_csv(project.folder / "zqtrials.csv", index=False)
    fits = [f"{it},random,50\n{it},memory,{'' if it == IDS[0] else 20}" for it in IDS]
    project.write("zqfits.csv", "\n".join(["participant,model,nll", *fits]))
    collected(project.folder, 2)
    ids = {
        "trials": str(project.folder / "zqfolder"),
        "ignore": ["zqid99.csv"],
        "keep": {"participant": IDS[:-1]},
        "labels": {"participant": {"zqid7": "zqid77"}},
        "exclusions": {"participants": ["zqid3"], "age_from": 90, "entropy_fraction": 0.1},
        "between": [],
        "models": ["random", "failing"],
    }
    by_factor = {"trials": "zqtrials.csv", "models": []}
    datasets = {
        "ids": ids | TINY_FITS,
        "halves": by_factor | {"between": ["g"], "exclusions": {"age_from": None}},
        "alone": by_factor | {"between": ["gender"]},
        "finished": {"fits": "zqfits.csv", "view_only": "zqsecretkey"},
        "pilot": {"collect": {"participants": 8, **SECRETS}, "design": SHORT, "models": []},
    }
    model = {"file": str(project.folder / "failing.py"), "options": {"token": "zqsecrettoken"}}
    project.configure(alignment={"datasets": datasets, "custom_models": {"failing": model}})
    project.edit("config.yaml", "alignment:", "# zqid4 was ill\nalignment:")
    project.env = {"HOME": str(home)}
    project.run("all", "alignment", "--printshellcmds", env=project.env)
    project.page = project.result("report.html").read_text()
    return project


def marks_in(text):
    return set(re.findall(r"zq[a-z]{2,}\d*|(?<![\d.])[29]\d\.4375\b", text))


@pytest.mark.parametrize("name", ["report.html", "alignment/report.html"])
def test_no_mark_is_in_the_page_or_in_anything_that_it_holds(run, name):
    text = all_text(run.result(name).read_text())
    assert not marks_in(text)
    assert "xl/worksheets/sheet1.xml" in text and "Proportion correct" in text
    assert not set(run.table("alignment/pilot/sessions.csv")["participant"]) & set(
        re.findall(r"p-\w+", text)
    )


def test_the_results_keep_the_ids(run):
    wanted = {*IDS[:6], "zqid77"}
    for name in ("participants", "scores", "fits", "figures/entropy"):
        assert set(run.table(f"alignment/ids/{name}.csv")["participant"]) == wanted
    book = pd.read_excel(run.result("alignment/ids/tables.xlsx"), "participants")
    assert set(book["participant"]) == wanted and book["age"].max() == 93.4375


def test_the_key_leads_from_each_label_to_its_person(run):
    people = run.table("alignment/ids/participants.csv").set_index("report_label")
    saved = downloads(run.page)["ids-figures-entropy.csv"]
    shown = pd.read_csv(io.BytesIO(saved)).set_index("participant")
    assert list(shown.index) == sorted(people.index) != list(people.index)
    (too_old,) = people.index[people["status"] == "age"]
    assert shown.loc[too_old].dropna().to_dict() == {"status": "excluded"}
    others = people.drop(too_old)["entropy"]
    assert shown.loc[others.index, "entropy"].tolist() == pytest.approx(others.tolist())
    assert f"The failing fit failed for {min(others.index)}" in run.page


def test_a_between_factor_is_in_the_means_and_in_nobodys_row(run):
    book = pd.read_excel(io.BytesIO(downloads(run.page)["halves-tables.xlsx"]), None)
    having = {name for name, table in book.items() if "zweig" in table.to_csv()}
    assert [it for it in having if "Means by block" in it]
    assert not [it for it in having if "anon" in book[it].to_csv()]


def test_a_gender_of_one_person_takes_the_results_by_cell_off_the_page(run):
    assert "Someone is alone in their cell of gender" in run.page
    assert not [name for name in downloads(run.page) if name.startswith("alone-")]
    assert "zqrare" in run.result("alignment/alone/block_means.csv").read_text()


def test_no_secret_is_in_a_log_or_in_snakemakes_report(run):
    run.run("--report", "own.html", env=run.env)
    assert not marks_in(all_text((run.folder / "own.html").read_text()))
    logs = [*run.folder.glob("logs/**/*.log"), *run.folder.glob(".snakemake/log/*")]
    text = "".join(path.read_text() for path in logs)
    assert "run_job.py" in text
    assert not re.findall("zqsecret(?!token)", text)  # a model's options are its job's arguments
