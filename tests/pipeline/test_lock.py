"""Each study's recipes.json, and the command that keeps it."""

import shutil

import pytest

from relatum.core import recipes
from relatum.pipeline import console
from relatum.pipeline.config import Config
from relatum.pipeline.lock import relock
from relatum.pipeline.run import Run, wire
from support import TINY_EXPERIMENT

STUDIES = {it.recipes.package: it.recipes for it in wire(Config(), {}).values()}
CONFIG = {"adaptation": {"experiments": {"a": TINY_EXPERIMENT}}}


@pytest.mark.parametrize("study", STUDIES)
def test_the_lock_is_current(study):
    modules = STUDIES[study].modules
    locked = {name: each.source for name, each in recipes.read_lock(study).items()}
    sources = {name: recipes.source_digest(each) for name, each in modules.items()}
    assert locked == sources, "a recipe's code has changed: run `make lock`"


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """Copies of the locks, and a folder with the shards of CONFIG."""
    for study in filter(recipes.read_lock, STUDIES):
        shutil.copy(recipes.lock_file(study), tmp_path / study)
    monkeypatch.setattr(recipes, "lock_file", tmp_path.joinpath)
    monkeypatch.chdir(tmp_path)
    list(relock([], ""))
    for path in (files := shards()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return files


def shards():
    return Run(CONFIG).studies["adaptation"].search.shard_files("a", None)


def test_unknown_source_has_its_own_id_until_it_is_locked(trained):
    lock = recipes.read_lock("adaptation")
    lock["stimuli"].source = "before an edit"
    recipes.write_lock("adaptation", lock)
    assert not set(shards()) & set(trained)
    assert list(console.redone(Run(CONFIG))) == [
        f"4 stored networks will be made again, since {recipes.EDITED}."
    ]
    assert list(relock([], "")) == [
        f"adaptation.stimuli has new source under the id {lock['stimuli'].id}"
    ]
    assert shards() == trained
    assert not list(console.redone(Run(CONFIG)))


def test_a_correction_renames_only_its_own_results_and_the_run_says_why(trained):
    list(relock(["adaptation.training.torch"], "a sign was wrong"))
    assert shards() == trained
    assert not list(console.redone(Run(CONFIG)))
    list(relock(["adaptation.training.compiled"], "a step was lost"))
    assert not set(shards()) & set(trained)
    assert list(console.redone(Run(CONFIG))) == [
        "4 stored networks will be made again, since a step was lost."
    ]


def test_an_unknown_recipe_is_refused(trained):
    with pytest.raises(SystemExit, match=r"There is no recipe adaptation\.training\. There is"):
        list(relock(["adaptation.training"], "a typo"))
    assert shards() == trained
