"""One tiny run of both studies that draws every figure, and its report."""

import json
import re
import shutil

import numba
import numpy as np
import openpyxl
import pytest
from playwright.sync_api import sync_playwright

from relatum.core.version import VERSION
from relatum.report.figures import declared
from support import TINY_EXPERIMENT, TINY_FITS, Project, few_people

pytestmark = pytest.mark.long
IDS = ["007", "NA", "José K", "a/b", "..", "=1+1", "$(touch hacked)", "p1", "P1", "<img src=x>"]
LEVELS = ["50% & $up_<b>", "=A1"]
PUBLIC_COLUMNS = {
    "adaptation/sweep/networks": "feature alpha network phase rule step theta delta_z accuracy",
    "adaptation/sweep/pathways": "feature alpha beta n_relational n_representational n_excluded "
    "fraction_relational",
    "adaptation/sweep/thresholds": "feature beta threshold ci_low ci_high slope status",
    "adaptation/branching/changes": "feature level condition network phase pathway learnt",
    "adaptation/branching/conditions": "feature level condition other difference ci_low p",
    "alignment/sim/participants": "participant entropy status",
    "alignment/sim/anova": "measure effect df1 df2 F p partial_eta_sq mauchly_w mauchly_p "
    "gg_epsilon hf_epsilon hf_p",
    "alignment/sim/tests": "test n statistic df1 df2 p",
    "alignment/sim/fits": "participant model k nll aic learning_rate temperature alpha",
    "alignment/sim/best_models": "participant alignment rotation model",
    "alignment/sim/selection_tests": "alignment n statistic df p",
    "alignment/sim/evidence": "participant model log_evidence se draws status ess pareto_k",
    "alignment/sim/posteriors": "participant model parameter mean ci_low ci_high narrowing",
    "replication": "study claim published value verdict",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("whole") / "a folder's name", warm=True)
    trials = few_people(len(IDS))
    number = trials["participant"].factorize()[0]
    trials["participant"], trials["condition"] = (
        [IDS[i] for i in number],
        [LEVELS[i % 2] for i in number],
    )
    trials.loc[trials["participant"] == IDS[-1], "age"] = 99
    trials["half"], trials["rt"] = (
        np.where(trials["target_x"] < 3, "<left>", "right"),
        trials["trial"],
    )
    trials["phase"] = np.where(trials["trial"] == 13, "practice", "main")
    trials.to_csv(project.folder / "my {data}.csv", index=False)
    sweep = TINY_EXPERIMENT | {"schedule": ["alpha", "beta", "-alpha"], "features": ["number"]}
    sweep["grid"] = {"alpha": [0.2, 0.8], "beta": [0, 0.5]}
    branching = {"schedule": ["level"], "grid": {"level": [0.4, 0.8], "after": 2}, "networks": 1}
    branching |= {
        "conditions": {"1": ["-level", "level"], "NA": [{"rule": "-level", "pairs": "after"}]},
        "keep_weights": True,
    }
    diverging = {"features": ["color"], "course": True, "learning_rate": 50, "grid": {"alpha": [1]}}
    simulated = {
        "simulate": {"participants": 2, "models": ["regression"]},
        "models": ["classifier", "random"],
        "extras": ["stimuli", "recovery", "power", "evidence", "impostors"],
        "evidence": {"draws": 64},
        "impostors": {"rivals": ["memory"], "participants": 2},
        "recovery": {"participants": 3},
        "power": {"sample_sizes": [8], "replicates": 2},
    }
    odd = {"trials": "my {data}.csv", "between": ["condition"], "within": ["block", "half"]}
    project.configure(
        adaptation={
            "example_pairs": True,
            "simplified_model": {"grid_points": 3},
            "experiments": {
                "sweep": sweep,
                "diverging": TINY_EXPERIMENT | diverging,
                "branching": TINY_EXPERIMENT | branching,
            },
        },
        alignment={
            "datasets": {
                "sim": simulated | TINY_FITS,
                "odd": odd
                | {"models": ["random"], "extras": ["evidence"], "evidence": {"draws": 16}},
            }
        },
    )
    project.run()
    project.first_console = project.console
    return project


def test_it_gives_the_cost_and_the_place_and_a_second_run_does_nothing(run):
    assert str(run.result("report.html")) in run.first_console
    assert re.search(r"still to do: .*networks trained.*, in about", run.first_console)
    assert not run.run()


def test_it_says_what_it_read(run):
    for text in (run.first_console, run.result("report.html").read_text()):
        assert "Rows: 910 of 910 kept as trials" in text
        assert "where chance is 16.7%" in text
        assert "Excluded: 1 of 10" in text
    assert "10 trials look like practice" in run.first_console


def test_the_public_columns(run):
    for name, columns in PUBLIC_COLUMNS.items():
        assert set(columns.split()) <= set(run.table(f"{name}.csv")), name


def test_every_figure_is_drawn_with_its_table(run):
    for study in ("adaptation", "alignment"):
        for suffix in ("png", "pdf", "csv"):
            drawn = {path.stem for path in run.result(study).glob(f"*/figures/*.{suffix}")}
            assert drawn == {figure.name for figure in declared(study)} != set()


@pytest.mark.parametrize(
    "pattern",
    ["shards/*", "[fw]*/*/classifier/*", "simulated/[cr]*/*/*", "power/batches/*/*"],
)
def test_stored_results_record_their_versions(run, pattern):
    found = [json.loads(path.read_text()) for path in run.result("").glob(f"*/*/{pattern}")]
    assert {(each["versions"]["relatum"], each["versions"]["numpy"]) for each in found} == {
        (VERSION, np.__version__)
    }
    assert numba.__version__ in {each["versions"].get("numba") for each in found}


def test_simulated_people_are_labelled_and_replicate_nothing(run):
    folder = run.result("alignment/sim")
    about_stimuli = {"mappings", "maps", "distribution_loss"}
    for path in [*folder.glob("*.csv"), *folder.glob("[efipr]*/*.csv")]:
        assert path.stem in about_stimuli or run.table(path)["simulated"].all(), path
    verdicts = run.table("replication.csv").groupby("study")["verdict"].unique().map(list)
    assert dict(verdicts) == {
        "adaptation": ["too few runs to tell"],
        "alignment": ["needs the real data"],
    }


def test_users_text_stays_text(run):
    assert sorted(run.table("alignment/odd/fits.csv")["participant"]) == sorted(IDS)
    assert sorted(run.table("alignment/odd/evidence.csv")["participant"]) == sorted(IDS)
    assert set(run.table("alignment/odd/evidence/shares.csv")["condition"]) == set(LEVELS)
    assert not list(run.folder.rglob("hacked"))
    book = openpyxl.load_workbook(run.result("alignment/odd/tables.xlsx"))
    assert sorted(cell.value for cell in book["participants"]["A"][1:]) == sorted(IDS)
    assert "f" not in {cell.data_type for sheet in book for row in sheet.rows for cell in row}
    latex = run.result("alignment/odd/tables.tex").read_text()
    assert r"50\% \& \$up\_\textless{}b\textgreater{}" in latex


def test_the_report_has_the_warnings_and_no_empty_part(run):
    page = run.result("report.html").read_text()
    assert "2 of 2 networks diverged" in page
    assert "is undefined" in page
    assert not re.search(r"<(ul|table|section)[^>]*>\s*</\1>|>nan<", page)


@pytest.mark.parametrize("width", [1280, 390])
def test_the_report_works_offline_in_a_browser(run, width):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("there is no Chromium")
    requests = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        page = it.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address := run.result("report.html").as_uri())
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("h2").first.inner_text().startswith("Scorecard")
        assert page.get_by_role("cell", name=IDS[-1], exact=True).count() == 1
    assert len(widths) == len(list(run.result("").glob("*/*/figures/*.png")))
    assert all(widths)
    assert [url for url in requests if not url.startswith("data:")] == requests[:1]
    assert requests[0].endswith(address.rpartition("/")[2])


def test_snakemakes_own_report(run):
    run.run("--report", "own.html")
    assert "learning_curves" in (run.folder / "own.html").read_text()
