"""The package, installed outside the checkout, in folders whose names have spaces."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from relatum.core.tables import read_table
from support import ROOT, TINY_EXPERIMENT, TINY_FITS, copy_workflow

pytestmark = pytest.mark.install


def call(*command, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = copy_workflow(tmp_path_factory.mktemp("source"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    call("git", "init", cwd=folder)
    call("git", "add", ".", cwd=folder)
    call("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Both routes share one, as installing the dependencies takes longer than the test."""
    folder = tmp_path_factory.mktemp("installed") / "my env"
    call(sys.executable, "-m", "venv", folder)
    return folder


@pytest.fixture(params=["wheel", "git"])
def installation(request, source, environment, tmp_path):
    package = f"git+{source.as_uri()}"
    if request.param == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    pip = (environment / "bin/python", "-m", "pip")
    call(*pip, "install", "--constraint", ROOT / "constraints.txt", package)
    yield environment
    call(*pip, "uninstall", "--yes", "relatum")


def test_init_and_run_in_an_empty_folder(installation, tmp_path):
    relatum, work = installation / "bin/relatum", tmp_path / "my study"
    work.mkdir()
    call(relatum, "init", cwd=work)
    config = yaml.safe_load((work / "config.yaml").read_text())
    config["adaptation"] = {"experiments": {"a": TINY_EXPERIMENT}}
    config["alignment"]["datasets"]["simulated"] |= TINY_FITS | {
        "simulate": {"participants": 1},
        "models": ["aligner", "random"],
        "extras": [],
    }
    (work / "config.yaml").write_text(yaml.safe_dump(config))
    before = contents(installation)
    call(relatum, "run", cwd=work)
    assert contents(installation) == before
    assert len(read_table(work / "results/adaptation/a/networks.csv")) == 8
    assert "simulated participants" in (work / "results/report.html").read_text()
