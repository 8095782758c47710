"""A tiny run of data sets at the top level, whose report has no word of the papers."""

import re

import pandas as pd
import pytest

from analysed import plain_table
from support import TINY_FITS, Project
from unpacking import all_text, downloads

pytestmark = pytest.mark.long
OF_THE_PAPERS = re.compile(
    r"monster|\bhouses?\b|\b(?:mis)?align(?:ment|ed|er)\b(?!=)|\brotat(?:ion|ed)\b|entropy"
    r"|fresh weights|Figure [A-F]?\.?\d|\bAho\b|Barak|\bpapers?\b|adaptation|scorecard|replication",
    re.IGNORECASE,
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project, table = Project(tmp_path_factory.mktemp("own"), warm=True), plain_table()
    table = table.query("participant <= 'p06'").assign(
        points=lambda it: (it["target"] == it["response"]).astype(int),
        anxiety=lambda it: it["participant"].str[1:].astype(int) + 0.4375,
        half=lambda it: (it["trial"] - 1) % 8 // 4,
    )
    table.to_csv(project.folder / "trials.csv", index=False)
    table.drop(columns=["item", "target"]).to_csv(project.folder / "bandit.csv", index=False)
    recall = {"trials": "trials.csv", "between": ["group"], "curves": ["half"], **TINY_FITS}
    recall |= {"models": ["random", "memory"], "extras": ["evidence"], "evidence": {"draws": 16}}
    bandit = {"trials": "bandit.csv", "columns": {"reward": "points"}, "models": ["random"]}
    project.configure(datasets={"recall": recall, "bandit": bandit | {"covariates": ["anxiety"]}})
    project.run()
    project.page, project.trials = project.result("report.html").read_text(), table
    return project


def test_no_word_of_the_papers_is_in_the_page_its_downloads_or_its_tables(run):
    text = all_text(run.page)
    assert "xl/worksheets/sheet1.xml" in text and "Mean reward" in text
    text += "".join(
        it.read_text() for it in run.result("").rglob("*") if it.suffix in (".csv", ".tex")
    )
    assert not set(OF_THE_PAPERS.findall(text))


def test_each_steps_table_is_in_the_run_the_workbook_and_the_page(run):
    for name, table in (("recall", "curves"), ("bandit", "choice_shares")):
        book = pd.read_excel(run.result(f"datasets/{name}/tables.xlsx"), table)
        assert len(book) == len(run.table(f"datasets/{name}/{table}.csv")) > 0
        assert {f"{name}-{table}.csv", f"{name}-figures-{table}.pdf"} <= set(downloads(run.page))
    assert "recall-figures-choice_shares.pdf" not in downloads(run.page)
    assert f"paid on {run.trials['points'].mean():.1%} of trials" in run.page
    assert "Type III sums" in run.page


def test_each_persons_covariate_stays_out_of_the_page(run):
    assert run.table("datasets/bandit/participants.csv")["anxiety"][0] == 1.4375
    book = pd.read_excel(run.result("datasets/bandit/page/tables.xlsx"), None)
    assert not [name for name, table in book.items() if "anxiety" in table]
    assert b"1.4375" not in b"".join(downloads(run.page).values())
