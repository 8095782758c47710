"""With release 1's results in place, the workflow makes its tables. It trains nothing, and fits
only the models with no noise, whose search was too short."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from relatum.core.tables import read_table
from relatum.migrations import release_2
from relatum.migrations.release_1 import unwatched
from relatum.modelling.estimation.fit_files import read_fits
from relatum.modelling.models.spec import ModelSpec
from release_1 import CONFIGS, FOLDER, IDS, WRITTEN, restore, studies
from support import Project

pytestmark = pytest.mark.long
TARGETS = {
    "config.yaml": """
        adaptation/sweep/thresholds.csv adaptation/course/thresholds.csv
        adaptation/course/course.csv alignment/own/anova.csv alignment/own/verdicts.csv
        alignment/cohort/fits.csv alignment/cohort/recovery/fits.csv
        alignment/cohort/power/power.csv
    """,
    "torch.yaml": "adaptation/dense/networks.csv alignment/dense/fits.csv",
}
COSTLY = {"generate_stimuli", "train_shard", "fit_network", "simulate_power"}
SEARCHED_AGAIN = ("memory", "fading")
AFTER_FITS = {  # tables that follow from everyone's fits together
    *("best_models", "selection", "selection_tests", "edges", "verdicts"),
    *("confusion", "correlations"),
}


def copies(rows, table):
    """How often each row is in a table, by the rows' own columns."""
    same = np.ones((len(rows), len(table)), bool)
    for name, column in rows.items():
        if column.dtype == float:
            ours, theirs = column.to_numpy()[:, None], table[name].to_numpy(float)
            same &= np.isclose(theirs, ours, rtol=1e-6, atol=1e-9, equal_nan=True)
        else:
            ours, theirs = (each.astype(object).fillna("") for each in (column, table[name]))
            same &= ours.to_numpy()[:, None] == theirs.to_numpy()
    return same.sum(1)


@pytest.mark.parametrize(
    "records",
    [True, pytest.param(False, marks=pytest.mark.slow)],
    ids=["with records", "without records"],
)
def test_the_same_tables_with_no_training_and_only_short_searches_made_again(tmp_path, records):
    project, jobs = Project(restore(tmp_path / "hers", records), warm=True), Counter()
    for config, targets in TARGETS.items():
        shutil.copy(FOLDER / config, project.folder / "config.yaml")
        jobs += project.run(*(f"results/{name}" for name in targets.split()))
    assert not COSTLY & set(jobs)
    assert jobs["fit_model"] == 13
    # Release 1 did not name its cohorts, so only Snakemake's record can vouch for one.
    assert (jobs["simulate_people"], jobs["simulate_recovery"]) == (0 if records else 3, 2)
    tables = sorted(FOLDER.glob("results/**/*.csv"))
    assert len(tables) > 40
    for path in tables:
        remade, before = project.folder / path.relative_to(FOLDER), read_table(path)
        if path.stem in ("block_means", "cell_means"):  # release 1 let their intervals run on
            most = np.where(before["measure"] == "accuracy", 1, np.inf)
            before = before.assign(
                ci_low=before["ci_low"].clip(0), ci_high=before["ci_high"].clip(upper=most)
            )
        assert remade.stat().st_mtime > WRITTEN, remade
        if path.stem in AFTER_FITS:
            continue
        if path.stem in ("fits", "predictions", "parameters"):
            before = before[~before["model"].isin(SEARCHED_AGAIN)]
        lost = before[copies(before, read_table(remade)) != copies(before, before)]
        assert lost.empty, f"{remade} differs in these rows:\n{lost.to_string()}"


@pytest.fixture
def _in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(restore(tmp_path / "hers", records=True))


def missing(ids=None):
    """How many stored results of each kind the two configs would make, apart from those that
    replace a short search. Only `cohort` has power, and neither asks for evidence."""
    wired = [studies(config, ids or {})[name] for config in CONFIGS for name in IDS]
    return Counter(
        kind
        for study in wired
        for kind, files in study.stored().items()
        for file in files
        if not file.exists() and ("power" not in file.parts or "cohort" in file.parts)
        if "weighings" not in file.parts and not file.stem.endswith(f".{release_2.REVISION}")
    )


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


@pytest.mark.usefixtures("_in_place")
def test_a_broken_id_would_lose_results():
    assert not missing()
    for study, recipes in IDS.items():
        for recipe in set(recipes) - {"recovery"}:  # whose cohorts are simulated again anyway
            assert missing({study: {recipe: "0" * 16}}), recipe


@pytest.mark.usefixtures("_in_place")
def test_her_models_fits_outlive_a_comment_and_not_an_edit():
    assert not missing()
    edit("models/recall.py", "import", "# A comment on sys.path.\nimport")
    assert not missing().keys() & {"fits", "batches of power"}
    edit("models/recall.py", "(1 - strength)", "(1.0 - strength)")
    assert missing() == {"fits": 9, "batches of power": 1, "parts of simulated cohorts": 1}


@pytest.mark.usefixtures("_in_place")
def test_the_run_says_which_searches_it_makes_again():
    study = studies("config.yaml", {})["alignment"]
    assert list(study.rules.models.replaced(study.stored())) == [
        f"{count} stored fits of `{model}` will be made again, since {release_2.SHORT_SEARCH}."
        for model, count in (("memory", 4), ("fading", 9))
    ]


@pytest.mark.usefixtures("_in_place")
def test_stored_fits_learn_which_of_their_edges_are_bounds():
    study = studies("config.yaml", {})["alignment"]
    models = [each for each in study.rules.fits.fitted("own") if each.model not in SEARCHED_AGAIN]
    fits = read_fits(study.folder("own"), "data", models)
    assert any("learning_rate" in each.at_bound for each in fits)
    for each in fits:
        assert set(each.at_bound.split()) == set(each.at_edge.split()) - {"alpha"}


@pytest.mark.usefixtures("_in_place")
def test_a_cohort_of_other_settings_is_not_taken_over():
    edit("config.yaml", "participants: 3", "participants: 4")
    assert missing() == {"parts of simulated cohorts": 2}


@pytest.mark.usefixtures("_in_place")
def test_fits_that_release_1_may_have_left_stale_are_made_again_with_a_notice():
    edit("config.yaml", "file: models/fading.py,", "file: models/fading.py, data: trials.csv,")
    assert missing()["fits"] == 9
    notice = studies("config.yaml", {})["alignment"].notices()[0]
    assert notice.startswith("4 stored fits of `fading` in own will be made again")
    assert notice.endswith("did not watch its data.")


@pytest.mark.parametrize(
    "line",
    [
        "from sys import path as p",
        "import importlib.machinery as m; m.SourceFileLoader",
        "from runpy import run_path",
        "exec(open('more.py').read())",
    ],
)
def test_code_that_is_loaded_by_hand_was_not_watched(tmp_path, line):
    (file := tmp_path / "mine.py").write_text(line)
    assert unwatched(ModelSpec("mine", None, str(file))).endswith("from elsewhere")
