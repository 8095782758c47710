"""One tiny run of both studies that draws every figure, and its report."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe

from browsing import chromium
from reading_the_page import holds_together
from relatum.core.job import Job, perform
from relatum.pipeline.config import Config
from relatum.pipeline.run import Run, wire
from relatum.report import draw_figure
from relatum.report.figures import declared
from support import TINY_EXPERIMENT, TINY_FITS, Project, few_people, typeset
from unpacking import all_text, downloads

STUDIES = wire(Config(), {})
pytestmark = pytest.mark.long
IDS = ["007", "NA", "José K", "a/b", "..", "=1+1", "$(touch hacked)", "p1", "P1", "<img src=x>"]
LEVELS = ["参加者 50% & $up_<b>", "=A1 " + "a level with a very long name, " * 5 + "_" * 60]
PUBLIC_COLUMNS = {
    "adaptation/sweep/networks": "feature alpha network phase rule step theta delta_z accuracy",
    "adaptation/sweep/pathways": "feature alpha beta n_relational n_representational n_excluded "
    "fraction_relational",
    "adaptation/sweep/thresholds": "feature beta threshold ci_low ci_high slope status",
    "adaptation/sweep/threshold_differences": "at factor level other difference ci_low p_adjusted",
    "adaptation/sweep/threshold_exponents": "at factor exponent ci_low ci_high fit_p",
    "adaptation/branching/changes": "feature level condition network phase pathway learnt",
    "adaptation/branching/conditions": "feature level condition other difference ci_low p",
    "alignment/sim/participants": "participant entropy status",
    "alignment/sim/anova": "measure effect df1 df2 F p partial_eta_sq mauchly_w mauchly_p "
    "gg_epsilon hf_epsilon hf_p",
    "alignment/sim/tests": "test n statistic df1 df2 p p_exact",
    "alignment/sim/fits": "participant model k nll aic learning_rate temperature alpha",
    "alignment/sim/best_models": "participant alignment rotation model",
    "alignment/sim/selection_tests": "alignment n statistic df p p_exact",
    "alignment/sim/evidence": "participant model log_evidence se draws status ess pareto_k",
    "alignment/sim/posteriors": "participant model parameter mean ci_low ci_high narrowing",
    "alignment/sim/evidence/effects": "model parameter term estimate ci_low ci_high",
    "alignment/sim/evidence/pooled": "participant model parameter mean ci_low ci_high",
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
    trials["round"] = trials["trial"] // 10
    last = trials[trials["kind"] == "generalise"]
    trials.loc[last.index, ["target_x", "target_y"]] = None  # so that it has no right answer
    trials = trials.drop(columns=["foil_x", "foil_y"], errors="ignore")
    trials.to_csv(project.folder / "my {data}.csv", index=False)
    sweep = TINY_EXPERIMENT | {"schedule": ["alpha", "beta", "-alpha"], "features": ["number"]}
    sweep["grid"] = {"alpha": [0.2, 0.8], "beta": [0, 0.5]}
    sweep["title"] = "My <sweep>"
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
        "effects": {"classifier": {"alpha": "alignment"}},
        "impostors": {"rivals": ["memory"], "participants": 2},
        "recovery": {"participants": 3},
        "power": {"sample_sizes": [8], "replicates": 2},
    }
    odd = {"trials": "my {data}.csv", "between": ["condition"], "within": ["block", "half"]}
    odd |= {"exclusions": {"age_from": 90}, "curves": ["round"]}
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


def test_the_public_columns(run):
    for name, columns in PUBLIC_COLUMNS.items():
        assert set(columns.split()) <= set(run.table(f"{name}.csv")), name


def test_every_figure_is_drawn_with_its_table(run):
    """But for those of the order task, which has a run of its own."""
    packages = {"adaptation": ("adaptation",), "alignment": STUDIES["alignment"].figure_packages}
    for study, own in packages.items():
        wanted = {it.name for it in declared(own) if "adaptation.people" not in it.module}
        for suffix in ("png", "pdf", "csv"):
            drawn = {path.stem for path in run.result(study).glob(f"*/figures/*.{suffix}")}
            assert drawn == wanted != set()


def test_simulated_people_are_labelled_and_replicate_nothing(run):
    folder = run.result("alignment/sim")
    about_stimuli = {"mappings", "maps", "distribution_loss"}
    for path in [*folder.glob("*.csv"), *folder.glob("[efipr]*/*.csv")]:
        assert path.stem in about_stimuli or run.table(path)["simulated"].all(), path
    verdicts = run.table("replication.csv").groupby("study")["verdict"].unique().map(list)
    assert dict(verdicts) == {
        "adaptation": ["not run"],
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


def test_all_the_latex_compiles_and_fits_its_pages(run, tmp_path):
    files = [path.read_bytes() for path in sorted(run.result("").glob("*/*/tables.tex"))]
    saved = downloads(run.result("report.html").read_text())
    assert len(files) == 5
    files += [content for name, content in saved.items() if name.endswith(".tex")]
    text = typeset(tmp_path, b"\\clearpage\n".join(files).decode())
    assert "Networks by pathway" in text and "U+53C2" in text and "Impostors: every check" in text


def test_sentences_figures_tables_and_downloads_agree(run):
    checked = holds_together(run.result("report.html").read_text())
    assert checked >= {"inside", "learning_curves", "curves", "cell_means", "power"}


def test_every_point_of_every_panel_is_in_its_figures_table(run, monkeypatch):
    """But for the figures that illustrate a task or an equation."""

    def stop(figure):
        raise StopIteration(figure)

    monkeypatch.chdir(run.folder)
    monkeypatch.setattr(draw_figure, "finish", stop)
    report = Run(yaml.safe_load((run.folder / "config.yaml").read_text())).report
    for path in [
        *run.result("").glob("*/sim/figures/*.csv"),
        *run.result("").glob("*/branching/figures/*.csv"),
    ]:
        if path.stem in ("mappings", "maps", "distribution_loss"):
            continue
        which = path.parts[-4], path.parts[-3], path.stem
        with pytest.raises(StopIteration) as drawn:
            perform(report.draw_figure(*which), Job(report.figure_tables(*which), [path] * 4))
        values = run.table(path).select_dtypes("number").to_numpy(float).ravel()
        for number, axes in enumerate(drawn.value.value.axes):
            lines = [it.get_xydata().T for it in axes.lines if it.get_marker() != "None"]
            series = [(y, x / 100) if path.stem == "inside" else (y, x) for x, y in lines]
            series += [([it.get_height() for it in axes.patches],)]
            for either in series:
                assert any(
                    all(np.isnan(it) or np.isclose(it, [*values, 0]).any() for it in each)
                    for each in either[: 2 if path.stem in ("inside", "effects") else 1]
                ), f"panel {number} of {path}"


def test_a_figure_has_a_columns_width_its_fonts_and_any_label(run):
    for path in run.result("").glob("*/*/figures/*.pdf"):
        (page,) = pypdf.PdfReader(path).pages
        assert round(page.mediabox.width / 72 * 25.4) in (89, 183), path
        for font in page["/Resources"]["/Font"].values():
            if "/CharProcs" not in (font := font.get_object()):  # else its glyphs are drawings
                assert "/FontFile2" in font["/DescendantFonts"][0].get_object()["/FontDescriptor"]
    (page,) = pypdf.PdfReader(run.result("alignment/odd/figures/learning_curves.pdf")).pages
    assert "参加者" in page.extract_text()
    logs = "".join(path.read_text() for path in run.folder.glob("logs/*/*/draw_figure/*"))
    assert "Warning" not in logs  # as of a missing glyph, or of panels that a label squeezed out


def test_the_report_has_the_warnings_and_no_empty_part(run):
    page = run.result("report.html").read_text()
    assert "2 of 2 networks diverged" in page
    assert "is undefined" in page
    assert "Type II sums" in page and "Figure 5." in page and "monsters" in page
    assert not re.search(r"<(ul|table|section)[^>]*>\s*</\1>|>nan<", page)


@pytest.fixture(scope="module")
def browser():
    with chromium() as it:
        yield it


def opened(run, browser, width=1280, **options):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
    page.requests = []
    page.on("request", lambda request: page.requests.append(request.url[:40]))
    page.goto(run.result("report.html").as_uri())
    return page


def left_out(run):
    """The figures with nothing to show: no range of a model was changed."""
    checks = run.result("").glob("*/*/figures/prior_check.csv")
    return [it.parents[1].name for it in checks if run.table(it)["model"].isna().all()]


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (390, "dark")])
def test_the_report_works_offline_fits_the_screen_and_is_accessible(run, browser, width, theme):
    page = opened(run, browser, width, color_scheme=theme)
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    shrunk = page.evaluate(
        "[...document.querySelectorAll('.body img')].map(it => it.width / it.naturalWidth)"
    )
    drawn = set(run.result("").glob("*/*/figures/*.png"))
    assert len(shrunk) == len(drawn) - len(left_out(run))
    assert min(shrunk) > 0.5  # so text of 8 points has 11 pixels
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    labels = run.table("alignment/odd/participants.csv").set_index("participant")["report_label"]
    assert page.locator("td").get_by_text(labels[IDS[-1]], exact=True).count() == 1
    assert "José K" not in all_text(run.result("report.html").read_text())
    assert len([url for url in page.requests if not url.startswith("data:")]) == 1
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (colour == "rgb(255, 255, 255)") == (theme == "light")
    page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
    assert page.locator("nav").bounding_box()["y"] == 0  # the contents stay in reach
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()


def test_every_link_leads_to_its_place_or_its_file(run, browser):
    page = opened(run, browser)
    links = page.evaluate("[...document.links].filter(it => !it.download).map(it => it.hash)")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(it => it.id)")
    assert all(ids.count(it[1:]) == 1 for it in links) and len(links) > 20
    saved, empty = downloads(run.result("report.html").read_text()), left_out(run)
    for path in run.result("").glob("*/*/figures/*.*"):
        name = "-".join(path.parts[-3:])
        if path.stem == "prior_check" and path.parts[-3] in empty:
            assert name not in saved
        elif path.suffix == ".csv" and "participant" in run.table(path):  # a copy without ids
            assert len(pd.read_csv(io.BytesIO(saved[name]))) == len(run.table(path)), name
        else:
            assert saved[name] == path.read_bytes(), name
    with page.expect_download() as saving:
        page.get_by_role("link", name="xlsx of the tables of Odd").click()
    assert saving.value.path().read_bytes() == saved["odd-tables.xlsx"]


def test_the_summary_leads_and_a_papers_claims_come_only_where_they_apply(run, browser):
    page = opened(run, browser)
    assert page.locator("article .name a").all_inner_texts()[:2] == ["My <sweep>", "Diverging"]
    headings = page.locator(".body h2").all_inner_texts()
    assert headings[:2] == ["The papers' claims, one by one", "My <sweep>"]
    assert page.locator(".claims tbody tr").count() == 14  # none about people
    assert page.locator(".claims .tag", has_text="not run").count() == 14
    assert "14 were not run" in page.inner_text(".tally")
    assert "'adaptation={run: [intermediate]}' 'alignment={run: []}'" in page.text_content("main")
    methods = page.locator("section:has(#methods)").inner_text()
    assert methods.count("The loss was") == methods.count("Holm's (1979) adjustment.") == 1


def test_the_summary_prints_on_two_pages_and_the_whole_has_what_was_folded(run, browser):
    def printed():
        pages = pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
        text = "".join("".join(each.extract_text() for each in pages).split())
        return len(pages), text.replace("ﬁ", "fi").replace("ﬀ", "ff")

    page = opened(run, browser)
    count, text = printed()
    assert count <= 2 and "Whattorunnext" in text and "Odd" in text and "References" not in text
    page.get_by_label("Print it all").check()
    claims = run.table("replication.csv").query("study == 'adaptation'")["claim"]
    text = printed()[1]
    for each in (*claims, "Rows: 910 of 910", "Correction"):
        assert "".join(each.split()) in text, each


def test_no_table_is_wider_than_a_printed_page(run, browser):
    page = opened(run, browser, width=673)  # A4 less its margins
    page.get_by_label("Print it all").check()
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 673


def test_snakemakes_own_report(run):
    run.run("--report", "own.html")
    assert "learning_curves" in (run.folder / "own.html").read_text()
