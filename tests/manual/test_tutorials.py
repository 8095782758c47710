"""The tutorials, followed from their own text, in the folders where they leave the reader."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from browsing import Server, chromium
from relatum.core.tables import read_table
from support import ROOT, outside, warm_python

pytestmark = pytest.mark.examples
INSTALL = ["make install", "source .venv/bin/activate"]  # the tests run in that environment
REAL = "## With real people"


class Reader:
    """Does what the sentence before each block says: save it, add it, run it or expect it."""

    def __init__(self, page, folder):
        self.text = (ROOT / "docs/tutorials" / page).read_text()
        self.folder, self.said, self.typed = folder / "clone", {}, ""
        self.folder.mkdir()
        self.stop = "# "

    def follow(self, text):
        for before, language, block in re.findall(r"(?s)(.*?)```(\w+)\n(.*?)```", text):
            sentence = " ".join(before.strip().split("\n\n")[-1].split())
            if language == "sh":
                for command in block.splitlines():
                    self.run(command)
            elif name := re.search(r"[Ss]ave (?:this|it) as `(\S+)`:$", sentence):
                (self.folder / name[1]).write_text(block)
            elif name := re.search(r"Add this to the end of `(\S+)`", sentence):
                with (self.folder / name[1]).open("a") as file:
                    file.write(block)
            else:
                assert sentence.endswith("it prints:"), sentence
                assert [it for it in block.splitlines() if it not in self.last] == []

    def run(self, command):
        if command in INSTALL:
            return
        if command.startswith("relatum serve "):
            self.take_part(command.split()[-1])
            return
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT / "scripts"),
            "BASH_FUNC_python%%": f'() {{ {shlex.join(warm_python())} "$@"; }}',
        }
        done = subprocess.run(
            ["bash", "-c", f"{command} 2>&1 && pwd"],
            cwd=self.folder,
            env=environment,
            input=self.typed,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout[-6000:]}{done.stderr}"
        self.last = self.said[command] = done.stdout
        self.folder = Path(done.stdout.splitlines()[-1])

    def take_part(self, name):
        (query,) = re.findall(r"<http://127.0.0.1:8000/(\S+)>\s+six\s+times", self.text)
        with Server(self.folder, name, builds=True) as server, chromium() as browser:
            page = browser.new_page()
            for _ in range(6):
                page.goto(server.address + query)
                page.wait_for_selector("#saved")

    def until(self, heading):
        """Follows the page from the last stop up to a heading."""
        start = self.text.index(self.stop)
        self.follow(self.text[start : self.text.index(heading)])
        self.stop = heading
        return self

    def check_real_people(self):
        """Fitting them would take minutes, so the run becomes a check of the same config."""
        self.follow(self.text.partition(REAL)[2].replace("relatum run", "relatum check"))
        return self.last

    def table(self, name):
        return read_table(self.folder / "results/datasets" / name)


def test_the_install_commands_are_there():
    subprocess.run([*INSTALL[0].split(), "--dry-run"], cwd=ROOT, check=True, capture_output=True)
    for page in (ROOT / "docs/tutorials").glob("*.md"):
        assert "```sh\n" + "\n".join(INSTALL) in page.read_text()


def test_from_an_export(tmp_path):
    keys = Reader("from-an-export.md", tmp_path).until("## 5.")
    assert "jsPsych" in keys.said["relatum init --from export"]
    report = (keys.folder / "results/report.html").read_text()
    assert "simulated" in report and "logistic regression" in report
    anova = keys.table("keys/anova.csv").set_index(["measure", "effect"])
    assert (anova.loc["accuracy", "p"][["group", "set_size"]] < 0.05).all()
    groups = keys.table("keys/participants.csv")[["participant", "group"]]
    scores = keys.table("keys/cell_scores.csv").merge(groups)
    means = scores.pivot_table("accuracy", "group", "set_size")
    assert (means.loc["tired"] < means.loc["rested"]).all() and (means[6] < means[3]).all()

    keys.until(REAL)
    trimmed = keys.table("keys/anova.csv").set_index(["measure", "effect"])
    assert trimmed.loc["accuracy"].equals(anova.loc["accuracy"])
    assert not trimmed.loc["rt"].equals(anova.loc["rt"])


def test_from_an_export_with_real_people(tmp_path):
    """The author's file is rebuilt from our copy, in the layout that her readme gives."""
    trials = pd.read_csv(outside("real/collins/trials.csv"))
    trials["participant"] = trials["participant"].str[1:].astype(int)
    layout = "participant block set_size trial item - - presentation target response - reward"
    columns = [trials.get(it, np.zeros(len(trials))) for it in f"{layout} reward rt".split()]
    keys = Reader("from-an-export.md", tmp_path).until("## 2.")
    savemat(keys.folder / "Expe3.mat", {"expe_data": np.column_stack(columns)})
    said = keys.check_real_people()
    assert "29,788 of 29,788" in said and "People: 40," in said


def test_own_model(tmp_path):
    bandit = Reader("own-model.md", tmp_path).until(REAL)
    assert (bandit.folder / "results/report.html").exists()
    assert (bandit.table("bandit/best_models.csv")["model"] == "forgetful").mean() > 0.5
    assert bandit.table("bandit/fits.csv").query("model == 'forgetful'")["k"].tolist() == [3] * 12
    assert len(bandit.table("bandit/generating_parameters.csv"))
    errors = bandit.table("bandit/latents.csv").query("model == 'forgetful'")["prediction_error"]
    assert len(errors) == 12 * 90 and errors.between(-1, 1).all()


def test_own_model_with_real_people(tmp_path):
    """The authors' file is rebuilt from our copy, under their headers."""
    trials = pd.read_csv(outside("real/zorowitz/trials.csv"))
    trials = trials.rename(columns={"participant": "subject", "best_arm": "correct"})
    trials["key"], trials["accuracy"] = trials["choice"] + 37, trials["choice"] == trials["correct"]
    floats = dict.fromkeys(["choice", "key", "accuracy", "outcome"], float)
    bandit = Reader("own-model.md", tmp_path).until("## 3.")
    trials.astype(floats).to_csv(bandit.folder / "data.csv", index=False)
    assert "People: 386, with 90 choice trials each; 57.5% correct" in bandit.check_real_people()


def test_browser_study(tmp_path):
    words = Reader("browser-study.md", tmp_path).until("## 5.")
    assert words.said["relatum people words"].count("finished") == 6
    assert (words.folder / "results/report.html").exists()
    assert {"block", "length"} <= set(words.table("words/anova.csv")["effect"])
    assert "answer" in words.table("words/answers.csv")

    words.typed = "discard 6\n"
    words.until("You can now edit")
    assert not (words.folder / "results/datasets/words/anova.csv").exists()
