"""An edit re-runs what it touches and nothing else. The counts are of jobs that really ran.

A run here takes several independent edits at once. test_wiring.py has the settings one by one.
"""

import copy
import shutil

import pytest
from pandas.testing import assert_frame_equal

from support import (
    GUESSING,
    TINY_EXPERIMENT,
    TINY_FITS,
    Project,
    copy_workflow,
    few_people,
    with_one_answer_corrected,
)

pytestmark = pytest.mark.long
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
NETWORKS, FITS = "results/adaptation/a/networks.csv", "results/alignment/d/fits.csv"
ANOVA, FIGURE = "results/alignment/d/anova.csv", "results/adaptation/a/figures/accuracy.png"
ALL = (NETWORKS, FITS, ANOVA, FIGURE)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = copy_workflow(tmp_path_factory.mktemp("checkout"))
    few_people(2).to_csv(folder / "trials.csv", index=False)
    (folder / "mine.py").write_text(GUESSING)
    project = Project(folder, folder, warm=True).configure(**CONFIG)
    assert costly(project.run(*ALL)) == (2, 2, 2)
    return project


@pytest.fixture
def moved(finished, tmp_path):
    """Every test has a moved checkout, with its results."""
    folder = shutil.copytree(finished.folder, tmp_path / "moved here")
    return Project(folder, folder, warm=True)


@pytest.fixture
def config():
    return copy.deepcopy(CONFIG)


def costly(jobs):
    return jobs["train_shard"], jobs["fit_network"], jobs["fit_model"]


def add_code(project, name):
    project.write(name, (project.folder / name).read_text() + "EDITED = True\n")


def test_a_move_a_touch_a_comment_and_a_moved_module_rerun_nothing(moved):
    library = moved.folder / "scripts/relatum"
    (library / "adaptation/stimuli/images.py").rename(library / "compute/pictures.py")
    for path in [*library.rglob("*.py"), moved.folder / "mine.py"]:
        text = path.read_text().replace("adaptation.stimuli.images", "compute.pictures")
        path.write_text(f'# A comment.\n"""A docstring."""\n\n{text}')
    for pattern in ("scripts/**/*.py", "workflow/**/*.*", "Snakefile", "*.*"):
        for path in moved.folder.glob(pattern):
            path.touch()
    assert not moved.run(*ALL)
    assert "will be made again" not in moved.console


def test_a_plotting_module_and_a_statistics_setting(moved, config):
    add_code(moved, "scripts/relatum/report/plotting.py")
    config["alignment"]["datasets"]["d"]["sum_of_squares"] = 3
    assert moved.configure(**config).run(*ALL) == {"draw_figure": 1, "analyse_behaviour": 1}


def test_more_networks_an_exclusion_rule_and_her_own_model(moved, config):
    config["adaptation"]["experiments"]["a"]["networks"] = 4
    config["alignment"]["datasets"]["d"]["exclusions"] = {"age_from": 18}
    add_code(moved, "mine.py")
    assert costly(moved.configure(**config).run(NETWORKS, FITS)) == (2, 0, 2)
    assert len(moved.table("adaptation/a/networks.csv")) == 2 * 8
    assert set(moved.table("alignment/d/fits.csv")["participant_status"]) == {"age"}


def test_one_more_cell_and_one_more_participant(moved, config):
    config["adaptation"]["experiments"]["a"]["grid"] = {"alpha": [0.5, 0.2, 0.8]}
    (trials := few_people(3)).to_csv(moved.folder / "trials.csv", index=False)
    assert costly(moved.configure(**config).run(NETWORKS, FITS)) == (1, 1, 1)
    assert len(moved.table("adaptation/a/networks.csv")) == 2 * 6
    answered = trials.query("kind == 'choice'")["response_x"].count()
    assert moved.table("alignment/d/fits.csv")["n_choices"].sum() == 2 * answered


@pytest.mark.parametrize("record", ["kept", "lost"])
def test_one_cell_less_and_one_answer_corrected_whatever_snakemakes_record(moved, config, record):
    if record == "lost":
        shutil.rmtree(moved.folder / ".snakemake/metadata")  # as for results copied from elsewhere
    config["adaptation"]["experiments"]["a"]["grid"] = {"alpha": [0.8]}
    with_one_answer_corrected(few_people(2)).to_csv(moved.folder / "trials.csv", index=False)
    assert costly(moved.configure(**config).run(NETWORKS, FITS)) == (0, 1, 1)
    assert moved.table("adaptation/a/networks.csv")["alpha"].tolist() == [0.8] * 2 * 2
    assert sorted(moved.table("alignment/d/fits.csv")["n_choices"]) == [29, 29, 30, 30]


def test_one_more_model_and_the_encoders_source_with_unedited_kernels_from_the_cache(moved, config):
    config["alignment"]["datasets"]["d"]["models"].append("random")
    add_code(moved, "scripts/relatum/adaptation/encoders/compiled_engine.py")
    jobs = moved.configure(**config).run(NETWORKS, FITS, env={"NUMBA_DEBUG_CACHE": "1"})
    assert costly(jobs) == (2, 0, 2)
    assert "4 stored networks will be made again" in moved.console
    assert len(moved.table("alignment/d/fits.csv")) == 6
    logs = "".join(log.read_text() for log in moved.folder.glob("logs/*/a/train_shard/*"))
    assert "data loaded" in logs
    assert "data saved" not in logs


def test_a_constant_that_the_learners_kernels_import(moved, finished):
    """numba's own cache would not notice this edit."""
    moved.edit("scripts/relatum/alignment/networks/learners.py", "STEPS = 30", "STEPS = 1")
    jobs = costly(moved.run(NETWORKS, FITS, cores=1))
    assert jobs == (0, 2, 0)
    notice = f"{sum(jobs)} stored fits will be made again, since this copy of relatum has edits"
    assert notice in moved.console.partition("Building DAG")[0]
    before, after = (p.table("alignment/d/fits.csv")["nll"][::2] for p in (finished, moved))
    assert (before != after).all()


def test_going_back_to_earlier_settings_gives_the_earlier_tables(moved, finished, config):
    config["seed"] = 1
    assert costly(moved.configure(**config).run(NETWORKS, FITS)) == (2, 2, 2)
    assert costly(moved.configure(**CONFIG).run(NETWORKS, FITS)) == (0, 0, 0)
    for name in ("adaptation/a/networks.csv", "alignment/d/fits.csv"):
        assert_frame_equal(moved.table(name), finished.table(name))
