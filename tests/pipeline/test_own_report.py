"""A tiny run of data sets at the top level, whose report has no word of the papers."""

import base64
import re

import pandas as pd
import pytest

from analysed import plain_table
from reading_the_page import holds_together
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
        assert f"{name}-figures-{table}.pdf" in downloads(run.page)
    assert "recall-figures-choice_shares.pdf" not in downloads(run.page)
    assert f"earned a reward was {run.trials['points'].mean():.1%}" in run.page
    assert "Type III sums" in run.page and "type II sums" not in run.page
    assert "The analysis of variance did not adjust for anxiety." in run.page


def test_each_persons_covariate_stays_out_of_the_page(run):
    assert run.table("datasets/bandit/participants.csv")["anxiety"][0] == 1.4375
    assert not re.search(r"1\.43[78]", all_text(run.page))


def test_it_opens_with_her_question_and_her_main_result(run):
    summary = run.page.partition("<nav")[0]
    assert "How well did people learn, did that depend on group, and which model" in summary
    assert summary.count("<img") == 2 and "<code>relatum run</code>" in summary
    assert holds_together(run.page) >= {"learning_curves", "curves"}


def _with_saved(page, name, change):
    before = base64.b64encode(content := downloads(page)[name]).decode()
    return page.replace(before, base64.b64encode(change(content)).decode())


def test_a_page_whose_parts_disagree_is_caught(run):
    first = re.search(r"went from (\d+\.\d)%", run.page)[1]
    tenth = lambda it: re.sub(rb",0\.", b",0.0", it)  # noqa: E731
    for page, fault in (
        (run.page.replace(f"went from {first}%", f"went from {first}4%"), "no table has"),
        (_with_saved(run.page, "recall-figures-learning_curves.csv", tenth), "does not have"),
        (_with_saved(run.page, "recall-means-by-block.csv", bytes.lower), "is not its table"),
        (run.page.replace("<dt>η²ₚ</dt>", "<dt>eta</dt>"), "is not defined"),
    ):
        with pytest.raises(AssertionError, match=fault):
            holds_together(page)
