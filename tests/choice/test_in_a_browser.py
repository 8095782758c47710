"""Robots take the shipped examples, and the trial table has what they saw and did."""

import re
import shutil
from contextlib import contextmanager

import pandas as pd
import pytest

from browsing import ONCE, Server, each_browser  # noqa: F401
from choice_robot import ChoiceRobot
from choosing import example
from relatum.choice.config import ChoiceDataset
from relatum.collect.tables import read_collected
from support import Project

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lab"), warm=True)
    project.datasets = {name: example(name, project.folder) for name in ("words", "bandit")}
    project.configure(datasets=project.datasets).run("experiment")
    return project


@contextmanager
def served(lab, name, monkeypatch, **options):
    """With nothing collected yet."""
    monkeypatch.chdir(lab.folder)
    shutil.rmtree(lab.folder / "collected" / name, ignore_errors=True)
    with Server(lab.folder, name, **options) as server:
        yield server


def as_seen(lab, name, robot):
    """The tables, the robot's trials and its screens, once they are found to agree."""
    robot.context.close()
    dataset, folder = ChoiceDataset(**lab.datasets[name]), lab.folder / "collected" / name
    tables, _ = read_collected(name, folder, dataset.protocol(0), dataset.reading())
    trials, seen = tables["trials"].fillna(""), pd.DataFrame(robot.seen).T.fillna("")
    trials = trials[trials["participant"].str.endswith(robot.run)]
    assert list(trials["trial"]) == list(seen.index)
    assert list(trials["item"]) == list(seen["item"])
    assert list(trials["response_x"]) == [robot.answers.get(it) or "" for it in seen.index]
    assert list(trials["feedback_x"]) == list(seen["right"])
    asked = (trials["kind"] == "choice").to_numpy()
    assert list(trials["options_shown"][asked]) == list(seen["options"][asked].map("|".join))
    assert set(tables["sessions"]["status"]) == {"finished"}
    assert all(re.match(r"http://127\.0\.0\.1|data:", it) for it in robot.requests)
    return tables, trials, seen


def test_the_word_list_through_reloads_and_outages(lab, browser, monkeypatch):
    with served(lab, "words", monkeypatch) as server:
        robot = ChoiceRobot(browser, lambda trial, *_: trial % 4).open(server.address)
        robot.work(until=10).step().step().page.reload()  # during the feedback
        robot.through_troubles(server, (12, 15, 18, 21))
    tables, trials, seen = as_seen(lab, "words", robot)
    assert list(trials["kind"]) == ["observe"] * 8 + ["choice"] * 24
    is_praised = (seen["line"] == "Correct!").to_numpy()
    assert list(is_praised[:24]) == list((trials["response_x"] == trials["target_x"])[:24])
    assert set(seen["line"][24:]) == {""} and set(trials["group"]) == {"corrected"}
    assert list(tables["answers"]["answer"]) == ["yes", "I guessed, mostly."]


def covered_for_a_minute(robot):
    robot.page.set_viewport_size({"width": 600, "height": 400})
    robot.until("Your window is too small", tick=0).page.clock.fast_forward(60_000)
    robot.page.set_viewport_size({"width": 1280, "height": 720})
    robot.until(lambda: not robot.page.is_visible("#small"), tick=0).wait(100)


@ONCE
def test_the_bandit_with_its_keys_and_deadline(lab, browser, monkeypatch):
    with served(lab, "bandit", monkeypatch, builds=True) as server:
        robot = ChoiceRobot(browser, lambda trial, *_: None if trial in (3, 50) else trial // 3 % 2)
        page = robot.open(server.address).work(until=2).page
        covered_for_a_minute(robot)  # which uses up neither the deadline
        robot.answers[2] = page.inner_text(".option:nth-child(2) span")
        page.dispatch_event("body", "keydown", {"key": "ח", "code": "KeyJ"})  # another script's
        robot.wait(40)
        covered_for_a_minute(robot)  # nor the feedback
        assert page.is_visible(".option:nth-child(2).chosen")
        robot.work()
        simulated = ChoiceRobot(browser).open(f"{server.address}?simulate")
        simulated.until("Your answers are saved").context.close()
    tables, trials, seen = as_seen(lab, "bandit", robot)
    said = {"You won 1 point.": 1, "No points.": 0, "Too slow!": ""}
    assert list(trials["reward"]) == [said[it] for it in seen["line"]]
    assert list(trials.loc[trials["rt"] == "", "trial"]) == [3, 50]
    assert set(tables["sessions"]["input"]) == {"keyboard", ""}  # and the simulated one's
