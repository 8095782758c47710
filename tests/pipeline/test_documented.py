"""What the manual tells people to do."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module

import pytest
import yaml
from snakemake.cli import get_argument_parser

from relatum.pipeline.check import would_read
from relatum.pipeline.config import load_config
from support import ROOT, TINY_FITS, blocks, dataset, experiment_examples

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def block(page, language):
    return blocks(page, language)[0]


def with_examples(project, page):
    shutil.copytree(ROOT / "docs/examples", project.folder / "docs/examples")
    return yaml.safe_load(block(page, "yaml"))


@pytest.mark.examples
@pytest.mark.thorough
def test_own_experiment(project):
    """Every example but the backbone, which test_conda.py runs, and then the notebook."""
    shutil.copytree(ROOT / "docs/examples", project.folder / "docs/examples")
    subprocess.check_call([sys.executable, "docs/examples/make_gratings.py"], cwd=project.folder)
    table = (project.folder / "gratings/table.csv").read_text()
    assert table.startswith(block("own-experiment.md", "text"))
    configs, study = experiment_examples(), {"experiments": {}, "custom_encoders": {}}
    for name in ("back", "fade", "adam", "images", "mine"):
        project.write(f"{name}.yaml", configs[name])
        for key, entries in yaml.safe_load(configs[name])["adaptation"].items():
            study[key] |= entries
    wanted = """back/figures/inside.png back/figures/changes.png fade/conditions.csv
        adam/changes.csv gratings/changes.csv gratings/pairs/trials.csv bars/changes.csv"""
    project.configure(adaptation=study).run(*(f"results/adaptation/{it}" for it in wanted.split()))

    def table(name):
        return project.table(f"adaptation/{name}.csv")

    for name in ("back", "adam", "gratings", "bars"):
        assert table(f"{name}/networks").query("phase == 1")["learnt"].mean() > 0.6, name
    taken = table("back/changes").groupby("phase")["pathway"].agg(set)
    assert [each >= {"relational", "representational"} for each in taken] == [True, True]
    assert table("fade/conditions")["n"].item() >= 6
    assert set(table("adam/changes")["optimiser"]) == {"sgd", "adam"}
    assert len(table("gratings/pairs/trials")) == 2 * 2 * (160 + 32)

    encoder, notebook = blocks("own-experiment.md", "python")
    assert encoder == (ROOT / "docs/examples/small_cnn.py").read_text()
    checks = "assert (course['accuracy'].iloc[[0, -1]] > 0.8).tolist() == [False, True]"
    subprocess.check_call([sys.executable, "-c", notebook + checks], cwd=project.folder)


def test_every_example_of_an_experiment_is_a_valid_config():
    for text in experiment_examples().values():
        assert load_config(yaml.safe_load(text)).adaptation.experiments


def test_the_phases_and_encoders_that_the_manual_shows():
    text = (ROOT / "docs/networks.md").read_text()
    rows = [
        row.split("|")[2] for row in text.partition("## Figures")[0].splitlines() if "| `" in row
    ]
    written = [each for row in rows for each in re.findall("`(.*?)`", row) if each != "gap"]
    assert len(written) == 12
    experiment = {"schedule": [yaml.safe_load(each) for each in written]}
    config = yaml.safe_load(block("networks.md", "yaml"))
    config["adaptation"]["experiments"] = {"a": experiment | {"grid": {"alpha": 1, "gap": 0}}}
    assert len(load_config(config).adaptation.encoders()) == 6


@pytest.mark.examples
def test_evidence(project):
    config = with_examples(project, "evidence.md")
    config["alignment"]["datasets"]["pilot"] |= TINY_FITS | {"evidence": {"draws": 1024}}
    config["alignment"]["datasets"]["pilot"]["simulate"]["participants"] = 4
    project.configure(**config).run("results/alignment/pilot/impostors/verdicts.csv")
    found = project.table("alignment/pilot/impostors/findings.csv").query("criterion == 'evidence'")
    assert set(found["generator"]) == {"memory"}
    assert "too" in set(found["outcome"])  # since the data set's own people follow that rival


@pytest.mark.examples
def test_own_data(project):
    config = with_examples(project, "own-data.md")
    config["datasets"]["animals"] |= TINY_FITS
    project.configure(**config)
    assert "fit_model" not in project.run("results/datasets/animals/anova.csv")
    assert "practice:block" in set(project.table("datasets/animals/anova.csv")["effect"])
    project.run("results/datasets/animals/best_models.csv")
    best = project.table("datasets/animals/best_models.csv")
    assert set(best["practice"]) == {"spaced", "massed"}
    assert best["simulated"].all()


@pytest.mark.examples
def test_own_model(project):
    assert block("own-model.md", "python") == (ROOT / "docs/examples/forgetting.py").read_text()
    config = with_examples(project, "own-model.md")
    config["alignment"]["datasets"]["trial_run"] |= TINY_FITS
    folder = "results/alignment/trial_run"
    project.configure(**config).run(f"{folder}/verdicts.csv", "evidence", "recovery", "power")
    fits = project.table("alignment/trial_run/fits.csv").query("model == 'forgetting'")
    assert fits["k"].tolist() == [2] * 8
    assert fits["decay"].between(0.001, 0.5).all()
    assert project.table("alignment/trial_run/recovery/confusion.csv")["count"].sum() == 30
    assert set(project.table("alignment/trial_run/power/power.csv")["replicates"]) == {20}


def test_what_the_manual_says_that_check_prints(monkeypatch):
    monkeypatch.chdir(ROOT)
    (settings,) = yaml.safe_load(block("own-data.md", "yaml"))["datasets"].values()
    assert list(would_read(dataset(**settings))) == block("own-data.md", "text").splitlines()


def test_the_config_reference_is_current():
    script = [sys.executable, ROOT / "docs/config_reference.py"]
    assert subprocess.check_output(script, text=True) == (ROOT / "docs/config.md").read_text()


def test_no_command_has_its_target_read_as_a_config():
    text = "\n".join(page.read_text() for page in PAGES)
    commands = re.findall(r"^snakemake (.*--configfile.*)", text, re.MULTILINE)
    assert commands
    for command in commands:
        arguments = get_argument_parser().parse_args(shlex.split(command, comments=True))
        assert [path.suffix for path in arguments.configfile] == [".yaml"], command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_findings_are_those_of_the_kept_tables(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs/paper")
    page = (ROOT / "docs/findings.md").read_text()
    assert import_module("publish").filled(page) == page
