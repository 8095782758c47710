"""Paths, small inputs, and a folder in which to run the real workflow."""

import atexit
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from relatum.alignment.config import AlignmentDataset
from relatum.core.tables import read_table

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "tests/fixtures/reference"
SYNTHETIC = ROOT / "tests/fixtures/synthetic"
COHORT = SYNTHETIC / "cohort_a"

# Real images and real kernels, but few pairs and steps.
TINY_EXPERIMENT = {
    "schedule": ["alpha", "-alpha"],
    "grid": {"alpha": [0.2, 0.8]},
    "networks": 2,
    "pairs": 4,
    "steps": 3,
    "test_pairs": 4,
}
TINY_FITS = {"evaluations": 3, "fresh_evaluations": 2}
GUESSING = """
import numpy as np
PARAMETERS = {}
def predict(task, parameters, rng):
    return np.full((task.n_trials, task.n_options), 1 / task.n_options)
"""


def outside(name):
    """A file that the project may not hold a copy of."""
    path = Path(os.environ.get("RELATUM_OUTSIDE_DATA", ROOT.parent / "shared/data")) / name
    if not path.exists():
        pytest.skip(f"{name} is outside data, and is absent (see tests/fixtures/README.md)")
    return path


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def experiment_examples():
    """The configs of a page of the manual, by the name that each begins with."""
    configs = blocks("how-to/train-networks.md", "yaml")
    return {re.match(r"# (\w+)", each)[1]: each for each in configs}


def dataset(**settings):
    return AlignmentDataset(**{"trials": "unused"} | settings)


def few_people(count):
    """Simulated people from p002 on, taken from each cell in turn."""
    trials = read_table(COHORT / "trials.csv").astype({"block": "Int64"})
    people = trials.drop_duplicates("participant")[1:]
    turn = people.groupby(["alignment", "rotation"]).cumcount().sort_values(kind="stable")
    return trials[trials["participant"].isin(people["participant"][turn.index[:count]])].copy()


def assert_matches_r(found, path, key="effect"):
    """Every number in R's table, to 1e-8. Its type 3 columns are tested apart."""
    expected = pd.read_csv(path).set_index(key)
    expected = expected.drop(columns=["F_type3", "p_type3"], errors="ignore")
    np.testing.assert_allclose(
        found.set_index(key).loc[expected.index, expected.columns].to_numpy(float),
        expected.to_numpy(float),
        rtol=1e-8,
    )


def with_one_answer_corrected(trials):
    row = trials.index[trials["kind"] == "choice"][0]
    trials.loc[row, ["response_x", "response_y"]] = None
    return trials


def typeset(folder, tables):
    """The text of an article with these LaTeX tables, none of which may stick out."""
    import pypdf

    if not shutil.which("pdflatex"):
        pytest.skip("there is no LaTeX")
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}Text."
    (folder / "paper.tex").write_text(f"{opening}\n{tables}\n\\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-3000:]
    assert not re.findall(r"Overfull \\hbox \(\d\d.*|Float too large.*", done.stdout)
    return "".join(page.extract_text() for page in pypdf.PdfReader(folder / "paper.pdf").pages)


def copy_workflow(destination):
    """A checkout that a test may edit or move."""
    for name in ("config", "docs", "envs", "profiles", "scripts", "workflow"):
        unused = shutil.ignore_patterns("__py*", "paper")
        shutil.copytree(ROOT / name, destination / name, ignore=unused)
    shutil.copy(ROOT / "Snakefile", destination)
    return destination


@cache
def warm_python():
    """The command that stands in for `python`. See warm.py."""
    folder, script = tempfile.mkdtemp(), str(ROOT / "tests/warm.py")
    command = [sys.executable, "-B", script, "serve", address := f"{folder}/socket"]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(shutil.rmtree, folder)
    atexit.register(server.communicate)
    assert server.stdout.readline() == "ready\n"
    return [sys.executable, "-IS", script, address]


class Project:
    """With `warm`, Snakemake and its jobs start through warm.py, unless RELATUM_COLD is set."""

    def __init__(self, folder, workflow=ROOT, warm=False):
        self.folder, self.workflow, self.warm = folder, workflow, warm
        folder.mkdir(parents=True, exist_ok=True)

    def configure(self, **config):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        return self

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def command(self, *arguments, cores=2):
        return [
            *(sys.executable, "-m", "snakemake", *map(str, arguments)),
            *("--snakefile", str(self.workflow / "Snakefile"), "--configfile", "config.yaml"),
            *(("--cores", str(cores)) if cores else ()),
        ]

    def attempt(self, *arguments, cores=2, env=None):
        command = self.command(*arguments, cores=cores)
        env = os.environ | (env or {})
        if self.warm and not env.get("RELATUM_COLD"):
            command[:1] = warm_python()
            env["BASH_FUNC_python%%"] = f'() {{ {shlex.join(warm_python())} "$@"; }}'
        return subprocess.run(
            command,
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1200,
        )

    def run(self, *arguments, **options):
        """Returns how many jobs of each rule really ran."""
        earlier = set(self.folder.glob(".snakemake/log/*"))
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stdout[-6000:]
        self.console, logs = done.stdout, set(self.folder.glob(".snakemake/log/*")) - earlier
        self.log = min(logs).read_text() if logs else ""
        ran = Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.log))
        self.compiled = ran.pop("compile_kernels", 0)  # which depends on earlier tests
        return ran

    def refusal(self, *arguments, **options):
        """Returns the console of a run that must stop with no traceback."""
        done = self.attempt(*arguments, **options)
        assert done.returncode != 0
        assert "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def result(self, name):
        return self.folder / "results" / name

    def table(self, name):
        return read_table(self.result(name))
