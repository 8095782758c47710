"""No file that a config names may lie where a run moves and removes things."""

import re
from pathlib import Path

import pytest

from relatum.core.errors import InputError
from relatum.data.locations import data_files
from relatum.pipeline.cleaning import clean
from relatum.pipeline.config import load_config
from relatum.pipeline.locations import check_locations
from support import TINY_EXPERIMENT, Project, few_people

HERS = "results/alignment/d/trials.csv"


def dataset(**keys):
    return {"alignment": {"datasets": {"d": keys}}}


def collecting(**keys):
    return dataset(collect={"participants": 4, **keys})


def model(**keys):
    return {"alignment": {"custom_models": {"m": {"file": "m.py"} | keys}}}


def encoder(**keys):
    return {"adaptation": {"custom_encoders": {"e": keys}}}


def stimuli(**keys):
    experiment = TINY_EXPERIMENT | {"stimuli": keys, "features": ["size"]}
    return {"adaptation": {"experiments": {"a": experiment}}}


@pytest.fixture
def here(tmp_path, monkeypatch):
    project = Project(tmp_path / "project")
    for name in (HERS, "data/trials.csv", "logs/p1.csv", "logs/alignment/p1.csv"):
        project.write(name, "hers")
    for name in (".snakemake/p1.csv", "results-2024/p1.csv", "../other/results/p1.csv"):
        project.write(name, "hers")
    monkeypatch.chdir(project.folder)
    return project


def fault(values):
    try:
        check_locations(load_config(values))
    except InputError as error:
        return str(error)
    return ""


NAMING = {
    "d.trials": dataset(trials=HERS),
    "d.fits": dataset(fits=HERS),
    "d.raw_logs": dataset(raw_logs="results/alignment"),
    "d.people.file": dataset(trials="data", people=HERS),
    "d.items.file": dataset(trials="data", items={"file": HERS}),
    **{f"collect.{key}": collecting(**{key: HERS}) for key in ("consent", "debriefing")},
    "collect.instructions": collecting(instructions=HERS),
    "m.file": model(file="results/m.py"),
    "m.conda": model(conda=HERS),
    "m.data": model(data=["data", HERS]),
    "e.file": encoder(file="results/e.py"),
    "e.conda": encoder(file="e.py", conda=HERS),
    "e.data": encoder(file="e.py", data=HERS),
    "e.backbone": encoder(backbone="results/alignment"),
    "stimuli.images": stimuli(images="results/alignment"),
    "stimuli.table": stimuli(images="data", table=HERS),
    "stimuli.file": stimuli(file="results/s.py"),
    "stimuli.data": stimuli(file="s.py", data=HERS),
}


@pytest.mark.parametrize("key", NAMING)
def test_each_key_that_names_a_path_is_refused_by_name(here, key):
    assert re.search(rf"\.{key}: results\S* lies in results/", fault(NAMING[key]))


@pytest.mark.parametrize(
    ("source", "links"),
    [
        ("results", {}),
        ("data/../results/alignment", {}),
        (f"../project/{HERS}", {}),
        (f"~/project/{HERS}", {}),
        ("logs/alignment/p1.csv", {}),
        (".snakemake/p1.csv", {}),
        ("link.csv", {"link.csv": HERS}),
        ("link/d/trials.csv", {"link": "results/alignment"}),
        ("link/..", {"link": "results/alignment/d"}),
        ("results/link.csv", {"results/link.csv": "../data/trials.csv"}),
        ("a.csv", {"a.csv": "results/b.csv", "results/b.csv": "../data/trials.csv"}),
        ("data", {"data/more.csv": f"../{HERS}"}),
        ("data", {"data/more": "../results/alignment"}),
        ("../other/results", {"results/alignment/e": "../../../other"}),
    ],
)
def test_every_way_into_our_folders_is_refused(here, monkeypatch, source, links):
    monkeypatch.setenv("HOME", str(here.folder.parent))
    for link, target in links.items():
        Path(link).symlink_to(target)
    assert "Copy it to a place outside" in fault(dataset(trials=source))


def test_results_may_be_a_link_to_another_disk(here):
    Path("results").rename("../scratch")
    Path("results").symlink_to("../scratch")
    assert "lies in results/" in fault(dataset(trials="../scratch/alignment/d/trials.csv"))
    assert not fault(dataset(trials="data"))


@pytest.mark.parametrize(
    "source",
    ["data", ".", "results/../data", "results-2024", "../other/results", "logs/p1.csv", "loop"],
)
def test_a_source_elsewhere_is_taken(here, source):
    Path("loop").symlink_to("loop")  # which its reader refuses
    Path("report.html").symlink_to(HERS)
    assert not fault(dataset(trials=source))


@pytest.mark.parametrize("source", ["../project", "../link", "data/.."])
def test_a_folder_that_holds_the_results_is_read_without_them(here, source):
    Path("../link").symlink_to("project")
    found = [file.relative_to(source).as_posix() for file in data_files(Path(source))]
    assert found == ["data/trials.csv", "results-2024/p1.csv"]
    assert not fault(dataset(trials=source))


def test_a_models_data_may_not_hold_the_results(here):
    assert "m.data: . holds results/" in fault(model(data="."))


def test_neither_a_run_nor_clean_touches_her_file(project, monkeypatch):
    """The data set that names it is not even the one that runs."""
    text = few_people(1).to_csv(index=False)
    for name in (HERS, "results/outdated/old.csv", "trials.csv"):
        project.write(name, text)
    datasets = {"d": {"trials": "trials.csv"}, "e": {"trials": HERS, "people": "trials.csv"}}
    project.configure(alignment={"run": ["d"], "datasets": datasets})
    for options in ([HERS], ["--delete-all-output"]):
        assert "datasets.e.trials: results/alignment/d" in project.refusal(*options)
    monkeypatch.chdir(project.folder)
    project.configure(**dataset(trials="results/outdated/old.csv"))
    with pytest.raises(InputError, match="lies in results/"):
        list(clean([Path("config.yaml")], removing=True))
    assert Path(HERS).read_text() == Path("results/outdated/old.csv").read_text() == text


def test_her_file_under_a_name_of_ours_is_kept_though_no_config_names_it(project):
    few_people(1).to_csv(project.folder / "trials.csv", index=False)
    project.write(HERS, "hers")
    project.configure(**dataset(trials="trials.csv", between=[])).run(HERS)
    (kept,) = project.result("outdated").rglob("trials.csv")
    assert kept.read_text() == "hers" and str(kept.parents[2].name) in project.console
