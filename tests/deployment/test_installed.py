"""The package, installed outside the checkout, in folders whose names have spaces."""

import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection

import pytest
import yaml

from collecting import PILOT, collected
from every_rule import FROZEN, WHOLE
from relatum.core.tables import read_table
from relatum.core.version import VERSION
from support import ROOT, TINY_EXPERIMENT, TINY_FITS, Project, copy_workflow

pytestmark = pytest.mark.install


def call(*command, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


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


@pytest.fixture(scope="module", params=["wheel", pytest.param("git", marks=pytest.mark.thorough)])
def installation(request, source, environment, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("wheel")
    package = f"git+file://localhost{source}"  # older pips want a host
    if request.param == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        package = next(tmp_path.glob("*.whl")).as_uri()
    pip = (environment / "bin/python", "-m", "pip")
    call(
        *pip,
        "install",
        "--constraint",
        ROOT / "constraints.txt",
        f"relatum[experiment] @ {package}",
    )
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
        "models": ["regression", "random"],
        "extras": [],
    }
    (work / "config.yaml").write_text(yaml.safe_dump(config))
    before = contents(installation)
    call(relatum, "run", cwd=work)
    assert contents(installation) == before
    assert len(read_table(work / "results/adaptation/a/networks.csv")) == 8
    assert "simulated participants" in (work / "results/report.html").read_text()


@pytest.mark.thorough
def test_every_command_and_target_of_the_manual(installation, tmp_path):
    program, work = installation / "bin/relatum", tmp_path / "my study"
    pip = (installation / "bin/python", "-m", "pip")
    call(*pip, "install", "--constraint", ROOT / "constraints.txt", "torch")
    work.mkdir()

    def relatum(*arguments):
        return call(program, *arguments, cwd=work)

    assert relatum("--version").strip() == VERSION
    relatum("init", "--examples")
    for config in (it for it in work.glob("config/**/*.yaml") if it.stem != "morey"):
        relatum("run", "--dry-run", "--configfile", config)  # the Morey data are not ours to ship
    for source in (["--paper"], ["--from", "docs/examples/simulated_export.csv"]):
        relatum("init", *source)
        assert "Next: relatum run" in relatum("check")
        (work / "config.yaml").unlink()

    data = WHOLE["alignment"]["datasets"] | {"pilot": PILOT}
    data["d"] = data["d"] | {"extras": []}
    project = Project(work).configure(**WHOLE | {"alignment": {"datasets": data}})
    project.write("mine.py", FROZEN)
    relatum("run", "cost", "experiment")
    with subprocess.Popen(
        [program, "serve", "pilot", "--port", "0"], cwd=work, stdout=-1, text=True
    ) as it:
        try:
            port = next(found[1] for line in it.stdout if (found := re.search(r":(\d+)/", line)))
            page = HTTPConnection("127.0.0.1", int(port))
            page.request("GET", "/")
            assert b"experiment.js" in page.getresponse().read()
        finally:
            it.terminate()
    collected(work, people=2)
    assert len(relatum("people", "pilot").splitlines()) == 3

    project.edit("config.yaml", "  datasets:", "  run: [d]\n  datasets:")
    extras = ["stimuli", "evidence", "impostors", "recovery", "power"]
    relatum("run", "all", "adaptation", "alignment", "pairs", *extras)
    made = ["report.html", "adaptation/report.html", "adaptation/a/pairs/trials.csv"]
    assert all(
        project.result(it).exists() for it in (*made, *(f"alignment/d/{it}" for it in extras))
    )
    relatum("run", "--report", "snakemake.html")
    relatum("run", "--unlock")
    assert "Nothing else is stored" in relatum("clean", "--remove")
