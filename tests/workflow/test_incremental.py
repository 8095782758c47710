"""An edit re-runs what it touches and nothing else. The counts are of jobs that really ran."""

import copy
import shutil

import pytest
from pandas.testing import assert_frame_equal

from support import TINY_EXPERIMENT, TINY_FITS, Project, copy_workflow, few_people

CONFIG = {
    "adaptation": {"shard_size": 2, "experiments": {"a": TINY_EXPERIMENT}},
    "alignment": {
        "custom_models": {"mine": "mine.py"},
        "datasets": {
            "d": {"trials": "trials.csv", "between": [], "models": ["regression", "mine"]}
            | TINY_FITS
        },
    },
}
MINE = """
import numpy as np
PARAMETERS = {}
def predict(task, parameters, rng):
    return np.full((task.n_trials, task.n_options), 1 / task.n_options)
"""
NETWORKS, FITS = "results/adaptation/a/networks.csv", "results/alignment/d/fits.csv"
ANOVA, FIGURE = "results/alignment/d/anova.csv", "results/adaptation/a/figures/accuracy.png"
ALL = (NETWORKS, FITS, ANOVA, FIGURE)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = copy_workflow(tmp_path_factory.mktemp("checkout"))
    few_people(2).to_csv(folder / "trials.csv", index=False)
    (folder / "mine.py").write_text(MINE)
    project = Project(folder, folder).configure(**CONFIG)
    assert costly(project.run(*ALL)) == (2, 2, 2)
    return project


@pytest.fixture
def moved(finished, tmp_path):
    """Every test has a moved checkout, with its results."""
    folder = shutil.copytree(finished.folder, tmp_path / "moved here")
    return Project(folder, folder)


@pytest.fixture
def config():
    return copy.deepcopy(CONFIG)


def costly(jobs):
    return jobs["train_shard"], jobs["fit_network"], jobs["fit_model"]


def edit(project, name, old="\n", new="\n# edited\n"):
    path = project.folder / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def with_one_answer_corrected(trials):
    row = trials.index[trials["kind"] == "choice"][0]
    trials.loc[row, ["response_x", "response_y"]] = None
    return trials


def test_a_move_and_a_touch_rerun_nothing(moved):
    assert not moved.run(*ALL)
    for pattern in ("scripts/**/*.py", "workflow/**/*.*", "Snakefile", "*.*"):
        for path in moved.folder.glob(pattern):
            path.touch()
    assert not moved.run(*ALL)


def test_a_plotting_module_and_a_statistics_setting(moved, config):
    edit(moved, "scripts/relatum/plotting.py")
    config["alignment"]["datasets"]["d"]["sum_of_squares"] = 3
    assert moved.configure(**config).run(*ALL) == {"draw_figure": 1, "analyse_behaviour": 1}


def test_an_exclusion_rule_refits_nobody(moved, config):
    config["alignment"]["datasets"]["d"]["exclusions"] = {"age_from": 18}
    assert costly(moved.configure(**config).run(FITS)) == (0, 0, 0)
    assert set(moved.table("alignment/d/fits.csv")["participant_status"]) == {"age"}


@pytest.mark.parametrize(
    ("change", "shards", "networks"),
    [
        ({"networks": 4}, 2, 8),
        ({"grid": {"alpha": [0.5, 0.2, 0.8]}}, 1, 6),
        ({"grid": {"alpha": [0.8]}}, 0, 2),
    ],
)
def test_only_new_shards_are_trained(moved, config, change, shards, networks):
    config["adaptation"]["experiments"]["a"] |= change
    assert costly(moved.configure(**config).run(NETWORKS, FITS)) == (shards, 0, 0)
    assert len(moved.table("adaptation/a/networks.csv")) == 2 * networks


@pytest.mark.parametrize("trials", [few_people(3), with_one_answer_corrected(few_people(2))])
def test_one_participant_added_or_corrected(moved, trials):
    trials.to_csv(moved.folder / "trials.csv", index=False)
    assert costly(moved.run(NETWORKS, FITS)) == (0, 1, 1)
    answered = trials.query("kind == 'choice'")["response_x"].count()
    assert moved.table("alignment/d/fits.csv")["n_choices"].sum() == 2 * answered


def test_one_more_model(moved, config):
    config["alignment"]["datasets"]["d"]["models"].append("random")
    assert costly(moved.configure(**config).run(NETWORKS, FITS)) == (0, 0, 2)
    assert len(moved.table("alignment/d/fits.csv")) == 6


def test_her_own_model(moved):
    edit(moved, "mine.py")
    assert costly(moved.run(NETWORKS, FITS)) == (0, 0, 2)


def test_the_encoders_source_retrains_with_the_unedited_kernels_from_the_cache(moved):
    edit(moved, "scripts/relatum/adaptation/compiled_engine.py")
    assert costly(moved.run(NETWORKS, FITS, env={"NUMBA_DEBUG_CACHE": "1"})) == (2, 0, 0)
    logs = "".join(log.read_text() for log in moved.folder.glob("logs/*/a/train_shard/*"))
    assert "data loaded" in logs
    assert "data saved" not in logs


def test_a_constant_that_the_learners_kernels_import(moved, finished):
    """numba's own cache would not notice this edit."""
    edit(moved, "scripts/relatum/alignment/learners.py", "STEPS = 30", "STEPS = 1")
    assert costly(moved.run(NETWORKS, FITS, cores=1))[:2] == (0, 2)
    before, after = (p.table("alignment/d/fits.csv")["nll"][::2] for p in (finished, moved))
    assert (before != after).all()


def test_nothing_is_stale_after_snakemakes_record_is_lost(moved, config):
    shutil.rmtree(moved.folder / ".snakemake")
    with_one_answer_corrected(few_people(2)).to_csv(moved.folder / "trials.csv", index=False)
    config["adaptation"]["experiments"]["a"]["grid"] = {"alpha": [0.8]}
    assert costly(moved.configure(**config).run(NETWORKS, FITS)) == (0, 1, 1)
    assert set(moved.table("adaptation/a/networks.csv")["alpha"]) == {0.8}
    assert sorted(moved.table("alignment/d/fits.csv")["n_choices"]) == [29, 29, 30, 30]


def test_going_back_to_earlier_settings_gives_the_earlier_tables(moved, finished, config):
    config["seed"] = 1
    moved.configure(**config).run(NETWORKS, FITS)
    assert costly(moved.configure(**CONFIG).run(NETWORKS, FITS)) == (0, 0, 0)
    for name in ("adaptation/a/networks.csv", "alignment/d/fits.csv"):
        assert_frame_equal(moved.table(name), finished.table(name))
