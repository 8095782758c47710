"""Results depend on the seed and the settings alone, whatever happens to a run."""

import contextlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

from relatum.core.errors import InputError
from relatum.core.stored import Stored, atomic
from support import TINY_EXPERIMENT, TINY_FITS, Project, few_people

TABLES = ["results/adaptation/a/networks.csv", "results/alignment/d/fits.csv"]


def configured(project, shard_size):
    data = {"simulate": {"participants": 3, "models": ["memory"]}, "models": ["aligner"]}
    return project.configure(
        adaptation={"shard_size": shard_size, "experiments": {"a": TINY_EXPERIMENT}},
        alignment={"datasets": {"d": data | TINY_FITS}},
    )


def tables(project):
    return [(project.folder / name).read_text() for name in TABLES]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = configured(Project(tmp_path_factory.mktemp("undisturbed"), warm=True), shard_size=2)
    project.run(*TABLES, cores=1)
    return project


def test_a_killed_run_with_other_cores_and_shards_gives_the_same_tables(project, undisturbed):
    command = configured(project, shard_size=1).command(*TABLES, "--quiet", "all", cores=2)
    with subprocess.Popen(command, cwd=project.folder, start_new_session=True) as run:
        while not list(project.folder.glob("results/adaptation/a/shards/[!.]*.json")):
            assert run.poll() is None
            time.sleep(0.02)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (project.folder / TABLES[0]).exists()
    project.run("--unlock")
    project.run(*TABLES)
    assert tables(project) == tables(undisturbed)


def test_without_snakemakes_records_damage_is_still_found(undisturbed, tmp_path):
    project = Project(shutil.copytree(undisturbed.folder, tmp_path / "copy"), warm=True)
    shutil.rmtree(project.folder / ".snakemake")
    for pattern in ("adaptation/a/shards/*.json", "alignment/d/fits/data/*/*.json"):
        path = next(project.result("").glob(pattern))
        path.write_bytes(path.read_bytes()[:200])
    jobs = project.run(*TABLES)
    assert (jobs["train_shard"], jobs["fit_network"], jobs["simulate_people"]) == (1, 1, 0)
    assert tables(project) == tables(undisturbed)


STALLS = {
    "in Python": "def predict(task, parameters, rng):\n    while True:\n        pass",
    "in compiled code": "def predict(task, parameters, rng):\n    import re\n    "
    "re.match('(a*)*b', 'a' * 99)",
}


@pytest.mark.parametrize("stall", STALLS.values(), ids=STALLS)
def test_a_model_that_never_returns_is_named(project, stall):
    few_people(1).to_csv(project.folder / "trials.csv", index=False)
    project.write("mine.py", f"PARAMETERS = {{}}\n{stall}\n")
    data = {"trials": "trials.csv", "between": [], "models": ["mine"]}
    study = {"custom_models": {"mine": "mine.py"}, "datasets": {"d": data}}
    console = project.configure(timeout_minutes=0.03, alignment=study).refusal(TABLES[1])
    assert "The model `mine` (in `predict`, at {}) has not returned after 0.03 minutes" in console
    (log,) = project.folder.glob("logs/alignment/d/fit/data/mine/*.log")
    assert re.search(r'mine.py", line \d in predict', log.read_text())
    assert log.read_text().startswith(f"Python {platform.python_version()} at {sys.prefix}")


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "fit.json").write_text('{"format": 2, "content": []}')
    with pytest.raises(InputError, match="has format 2"):
        Stored(list[int]).read(tmp_path / "fit.json")


@dataclass
class Timed:
    loss: float
    seconds: float | None


def test_earlier_formats_are_upgraded_step_by_step_as_they_are_read(tmp_path):
    stored = Stored(Timed, [lambda loss: {"loss": loss}, lambda fit: fit | {"seconds": None}])
    path = tmp_path / "fit.json"
    for text in ('{"format": 1, "content": 4.5}', '{"format": 2, "content": {"loss": 4.5}}'):
        path.write_text(text)
        assert stored.read(path) == Timed(4.5, None)
        assert path.read_text() == text
    stored.write(path, Timed(4.5, 2.0))
    assert json.loads(path.read_text())["format"] == 3
    assert stored.read(path) == Timed(4.5, 2.0)


def test_a_failed_write_leaves_nothing(tmp_path):
    with contextlib.suppress(KeyboardInterrupt), atomic(tmp_path / "table.csv") as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_job_behind_an_ancient_input_that_is_made_again_still_runs(project):
    """A checkpoint that ends while the stimuli are being written leads to the same state."""
    one = TINY_EXPERIMENT | {"grid": {"alpha": [0.5]}, "networks": 1}
    project.configure(adaptation={"experiments": {"a": one}}).run(TABLES[0], "--notemp")
    table = project.folder / TABLES[0]
    expected = table.read_text()
    for path in (table, *project.result("adaptation/a/shards").glob("*.json")):
        path.unlink()
    jobs = project.run(TABLES[0], "--forcerun", "generate_stimuli")
    assert (jobs["train_shard"], table.read_text()) == (1, expected)
