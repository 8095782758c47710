"""A user's model is refitted when anything that it loads has changed, and only then."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from support import ROOT, TINY_FITS, few_people

pytestmark = pytest.mark.long
FITS, POWER = "results/alignment/d/fits.csv", "results/alignment/d/power/power.csv"
# It gives the right answer the probability RIGHT, which the lines before it must define.
MODEL = """
import numpy as np
PARAMETERS = {}
def predict(task, parameters, rng):
    right = np.eye(task.n_options)[task.answers[task.items]]
    return RIGHT * right + (1 - RIGHT) * (1 - right) / (task.n_options - 1)
"""
# By model: those lines, and the file that holds the number.
ROUTES = {
    "packaged": ("from lab.rates import RIGHT", "models/lab/__init__.py"),
    "elsewhere": ("import sys; sys.path.append('lib')\nfrom far import RIGHT", "lib/far.py"),
    "listed": (
        "DATA_FILES = ['listed.txt']\nRIGHT = float(open('models/listed.txt').read()[7:])",
        "models/listed.txt",
    ),
    "configured": ("RIGHT = float(open('tables/right.txt').read()[7:])", "tables/right.txt"),
    "run": ("import runpy\nRIGHT = runpy.run_path('lib/run.py')['RIGHT']", "lib/run.py"),
    "compiled": (
        "import numba\nfrom constant import RIGHT as given\n"
        "@numba.njit(cache=True)\ndef right(): return given\nRIGHT = right()",
        "models/constant.py",
    ),
    "unlisted": ("RIGHT = float(open('models/norms.txt').read()[7:])", "models/norms.txt"),
    "installed": (
        "import sys; sys.path.append('env/site-packages')\nfrom kit import RIGHT",
        "env/site-packages/kit/__init__.py",
    ),
}


def configure(project, people, models, **more):
    few_people(people).to_csv(project.folder / "trials.csv", index=False)
    data = {"trials": "trials.csv", "between": [], "models": list(models)} | TINY_FITS | more
    project.configure(alignment={"custom_models": models, "datasets": {"d": data}})


def assert_fitted_with(project, right):
    trials = project.table("alignment/d/trials.csv").query("kind == 'choice'")
    hit = trials.eval("response_x == target_x and response_y == target_y")
    losses = -np.log(hit.map({True: right, False: (1 - right) / 5}))
    fits = project.table("alignment/d/fits.csv").set_index(["participant", "model"])["nll"]
    expected = {key: losses[trials["participant"] == key[0]].sum() for key in fits.index}
    assert dict(fits) == pytest.approx(expected)


@pytest.mark.slow
def test_a_packages_init_a_helper_on_the_path_and_data_files(project):
    for name, (lines, _) in ROUTES.items():
        project.write(f"models/{name}.py", lines + MODEL)
    project.write("models/lab/rates.py", "from . import RIGHT\n")
    models = {name: {"file": f"models/{name}.py"} for name in ROUTES}
    models["configured"]["data"] = "tables"
    power = {"models": ["elsewhere"], "sample_sizes": [8], "replicates": 2}
    configure(project, 1, models, power=power)

    for right, made in ((0.5, 1), (0.25, 1), (0.5, 0)):  # the last undoes the edit
        for _, file in ROUTES.values():
            project.write(file, f"RIGHT = {right}\n")
        jobs = project.run(FITS, POWER)
        assert (jobs["fit_model"], jobs["simulate_power"]) == (made * len(ROUTES), made)
        assert (jobs["collect_fits"], jobs["estimate_power"]) == (1, 1)
        assert_fitted_with(project, right)

    for name in ("models/lab/__init__.py", "lib/far.py", "models/listed.py"):
        project.edit(name, "RIGHT", "# A comment.\nRIGHT")
    assert not project.run(FITS, POWER)


def test_files_that_are_read_in_any_way_behind_fits_evidence_and_simulations(project):
    """The file is opened only in `predict`."""
    routes = {
        "text": "float(np.loadtxt('right.txt'))",
        "mapped": "float(np.memmap('right.bin', float)[0])",
        "database": "__import__('sqlite3').connect('right.db').execute('pragma user_version')"
        ".fetchone()[0] / 100",
        "optional": "later()",
    }
    later = (
        "def later():\n try: return float(open('later.txt').read())\n except OSError: return 0.5"
    )
    for name, value in routes.items():
        body = MODEL.replace("    right =", f"    RIGHT = {value}\n    right =")
        project.write(f"{name}.py", later + body)
    models = {name: f"{name}.py" for name in routes}
    power = {"models": ["text"], "sample_sizes": [8], "replicates": 2}
    configure(project, 1, models, power=power, evidence={"draws": 16})
    for right in (0.5, 0.25):
        project.write("right.txt", str(right))
        np.array([right]).tofile(project.folder / "right.bin")
        with closing(sqlite3.connect(project.folder / "right.db")) as database:
            database.execute(f"pragma user_version = {round(100 * right)}")
        jobs = project.run(*(targets := (FITS, POWER, "results/alignment/d/evidence.csv")))
        assert (jobs["weigh_model"], jobs["simulate_power"]) == (len(routes), 1)
        assert_fitted_with(project, right)
        assert not project.run(*targets)
        project.write("later.txt", "0.25")


@pytest.mark.slow
def test_another_copy_of_a_package_on_the_python_path(project):
    project.write("mine.py", "from kit import RIGHT" + MODEL)
    configure(project, 1, {"mine": "mine.py"})
    for folder, right, made in (("a", 0.5, 1), ("b", 0.25, 1), ("c", 0.25, 0)):
        project.write(f"{folder}/kit/__init__.py", f"RIGHT = {right}\n")
        path = f"{project.folder / folder}:{ROOT / 'scripts'}"
        assert project.run(FITS, env={"PYTHONPATH": path, "RELATUM_COLD": "1"})["fit_model"] == made
        assert_fitted_with(project, right)


def test_a_model_whose_reading_cannot_be_seen_must_list_its_files(project):
    project.write("right.txt", "0.5")
    reads = "import subprocess\nRIGHT = float(subprocess.check_output(['cat', 'right.txt']))"
    project.write("mine.py", reads + MODEL)
    configure(project, 1, {"mine": "mine.py"})
    assert "      DATA_FILES = []" in project.refusal(FITS)
    project.edit("mine.py", "RIGHT", "DATA_FILES = ['right.txt']\nRIGHT")
    project.run(FITS)
    assert_fitted_with(project, 0.5)


@pytest.mark.slow
def test_links_that_are_turned_and_files_that_a_search_newly_finds(project):
    listed = "from pathlib import Path\nDATA_FILES = {}\nRIGHT = float(Path({}).read_text()[7:])"
    lines = {
        "code": "import sys; sys.path.append('link')\nfrom far import RIGHT",
        "file": listed.format("['link/far.py']", "DATA_FILES[0]"),
        "folder": listed.format("['around']", "'around/link/far.py'"),
        "search": listed.format("sorted(Path('found').glob('*.txt'))", "DATA_FILES[0]"),
    }
    for name, text in lines.items():
        project.write(f"{name}.py", text + MODEL)
    configure(project, 1, {name: f"{name}.py" for name in lines})
    (project.folder / "around").mkdir()
    for right in (0.5, 0.25):
        project.write(f"{right}/far.py", f"RIGHT = {right}\n")
        project.write(f"found/{right}.txt", f"RIGHT = {right}\n")
        for link in (project.folder / "link", project.folder / "around/link"):
            link.unlink(missing_ok=True)
            link.symlink_to(project.folder / str(right))
        project.run(FITS)
        assert_fitted_with(project, right)


@pytest.mark.slow
def test_listed_data_that_change_while_the_model_is_imported(project):
    project.write("right.txt", "0.25")
    reads = "import os\nDATA_FILES = ['right.txt']\nRIGHT = float(open('right.txt').read())\n"
    project.write(
        "mine.py", f"{reads}if RIGHT < 0.5: os.system('sleep 0.1; echo 0.5 > right.txt'){MODEL}"
    )
    configure(project, 1, {"mine": "mine.py"})
    assert "changed during the run" in project.refusal(FITS)


def test_an_edit_during_a_run_that_is_then_undone(project):
    """The first job makes the edit once it has loaded the model. The second loads the edited
    model and undoes the edit, so that the disk shows no sign of it when that job ends."""
    edits = "import os, shutil\nif os.path.exists('edited'):\n"
    edits += "    shutil.copy(__file__, 'original'); os.replace('edited', __file__)\n"
    project.write("mine.py", original := f"{edits}RIGHT = 0.5{MODEL}")
    project.write("edited", f"import os; os.replace('original', __file__)\nRIGHT = 0.25{MODEL}")
    configure(project, 2, {"mine": "mine.py"})
    assert "changed during the run, so this job kept nothing" in project.refusal(FITS, cores=1)
    assert (project.folder / "mine.py").read_text() == original
    assert project.run(FITS)["fit_model"] == 1
    assert_fitted_with(project, 0.5)


@pytest.mark.slow
def test_data_that_a_job_read_between_an_edit_and_its_undoing(project):
    """Snakemake plans on 0.5. One job's model makes the edit, and the next one's undoes it."""
    project.write("right.txt", "0.5")
    reads = "from pathlib import Path\nRIGHT = float((data := Path('right.txt')).read_text())\n"
    swaps = "if Path('editing').exists(): data.write_text(str(0.75 - RIGHT))"
    project.write("mine.py", reads + swaps + MODEL)
    configure(project, 2, {"mine": {"file": "mine.py", "data": "right.txt"}})
    project.write("editing", "")
    assert "changed during the run" in project.refusal(FITS, "--keep-going", cores=1)
    (project.folder / "editing").unlink()
    assert (project.folder / "right.txt").read_text() == "0.5"
    project.run(FITS)
    assert_fitted_with(project, 0.5)
