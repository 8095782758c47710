"""The package, installed outside the checkout, in folders whose names have spaces."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from relatum.core.tables import read_table
from relatum.core.version import VERSION
from support import ROOT, TINY_EXPERIMENT, TINY_FITS, copy_workflow

pytestmark = pytest.mark.install


def call(*command, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def installation(tmp_path):
    source, folder = copy_workflow(tmp_path / "source"), tmp_path / "my env"
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    call(sys.executable, "-m", "venv", folder)
    package = f"relatum[experiment] @ {source.as_uri()}"
    call(folder / "bin/pip", "install", "--constraint", ROOT / "constraints.txt", package)
    return folder


def test_a_small_demo_and_its_browser_task_in_an_empty_folder(installation, tmp_path):
    relatum, work = installation / "bin/relatum", tmp_path / "my study"
    work.mkdir()
    assert call(relatum, "--version").strip() == VERSION
    call(relatum, "init", cwd=work)
    config = yaml.safe_load((work / "config.yaml").read_text())
    config["adaptation"] = {"experiments": {"a": TINY_EXPERIMENT}}
    config["alignment"]["datasets"]["simulated"] |= TINY_FITS | {
        "simulate": {"participants": 1},
        "models": ["regression", "random"],
    }
    config["datasets"]["bandit"] |= {"models": ["delta"], "extras": ["experiment"]}
    (work / "config.yaml").write_text(yaml.safe_dump(config))
    before = contents(installation)
    call(relatum, "run", cwd=work)
    assert contents(installation) == before
    assert len(read_table(work / "results/adaptation/a/networks.csv")) == 8
    assert (work / "results/datasets/bandit/experiment/index.html").exists()
    assert "simulated participants" in (work / "results/report.html").read_text()
