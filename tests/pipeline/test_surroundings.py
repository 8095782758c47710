"""Folders that cannot be written, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time

from relatum.pipeline.environment import spare_caches
from support import GUESSING, ROOT, TINY_FITS, few_people

FITS = "results/alignment/d/fits.csv"
CACHE_VARIABLES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR", "MPLCONFIGDIR")
# It runs a kernel of ours, and loads matplotlib's fonts. A fork of a warm Python has those already.
CACHING = """
import matplotlib.font_manager
from relatum.compute.jit import kernel
assert kernel(lambda x: 2 * x)(2) == 4
"""
# It waits, and answers no KeyboardInterrupt, as compiled code would not.
WAITING = """
import os, time
while os.path.exists("wait"):
    try:
        os.makedirs("waiting", exist_ok=True)
        time.sleep(1)
    except KeyboardInterrupt:
        pass
"""


def with_model(project, people, code=""):
    few_people(people).to_csv(project.folder / "trials.csv", index=False)
    project.write("mine.py", code + GUESSING)
    data = {"trials": "trials.csv", "between": [], "models": ["mine"]} | TINY_FITS
    return project.configure(
        alignment={"custom_models": {"mine": "mine.py"}, "datasets": {"d": data}}
    )


def without_a_home(tmp_path, monkeypatch):
    """Not even root can write below a file."""
    (tmp_path / "file").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "file/home"))
    for variable in CACHE_VARIABLES:
        monkeypatch.delenv(variable, raising=False)


def test_a_run_needs_no_home_folder(project, tmp_path, monkeypatch):
    noting = "import os\nos.makedirs(os.environ['MPLCONFIGDIR'], exist_ok=True)"
    with_model(project, 1, noting).run("--list-rules")  # the warm Python starts with a home
    without_a_home(tmp_path, monkeypatch)
    assert project.run(FITS)["fit_model"] == 1
    assert (project.folder / ".snakemake/relatum/caches/matplotlib").is_dir()


def test_kernels_and_fonts_are_then_kept_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "scripts"))
    (tmp_path / "job.py").write_text(CACHING)
    without_a_home(tmp_path, monkeypatch)
    environment = os.environ | spare_caches()
    done = subprocess.run([sys.executable, "job.py"], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert {".nbc", ".json"} <= {it.suffix for it in tmp_path.glob(".snakemake/**/*")}


def test_caches_stay_where_they_can_be_written_or_where_she_wants_them(tmp_path, monkeypatch):
    without_a_home(tmp_path, monkeypatch)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("npm_config_cache", "hers")
    assert list(spare_caches()) == ["MPLCONFIGDIR"]
    monkeypatch.setenv("HOME", str(tmp_path))
    assert not spare_caches()


def test_results_that_cannot_be_written_are_refused(project):
    project.write("results", "a file")
    assert "results cannot be written" in with_model(project, 1).refusal(FITS)


def test_ctrl_c_says_how_to_go_on_and_that_is_enough(project):
    with_model(project, 1, WAITING).run(FITS)
    with_model(project, 2, WAITING).write("wait", "")
    with subprocess.Popen(
        project.command(FITS, cores=1),
        cwd=project.folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as at a terminal
    ) as run:
        try:
            while not (project.folder / "waiting").exists():
                assert run.poll() is None
                time.sleep(0.02)
            os.killpg(run.pid, signal.SIGINT)
            said = run.communicate(timeout=120)[1]
        finally:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
    assert run.returncode != 0
    assert said.endswith("To go on, give the same command again.\n")
    assert not [word for word in ("failed", "Traceback", "Error") if word in said], said
    (project.folder / "wait").unlink()
    assert project.run(FITS)["fit_model"] == 1
    assert len(project.table("alignment/d/fits.csv")) == 2


def test_an_output_that_a_stopped_job_had_begun_is_made_again(project):
    with_model(project, 1).run(table := "results/alignment/d/trials.csv")
    whole = (project.folder / table).read_text()
    for record in project.folder.glob(".snakemake/metadata/*"):
        record.unlink()
        project.write(f".snakemake/incomplete/{record.name}", '{"external_jobid": null}')
    project.write(table, whole[:100])
    project.run(table)
    assert (project.folder / table).read_text() == whole
    assert not project.result("outdated").exists()
