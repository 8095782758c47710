"""Robots take the shipped examples, and the trial table has what they saw and did."""

import re
import shutil

import pandas as pd
import pytest

from browsing import Server, each_browser  # noqa: F401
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


def taken(lab, name, robot, troubles, monkeypatch):
    """The tables, once it has come through a reload at a choice, one in feedback, and outages."""
    monkeypatch.chdir(lab.folder)
    shutil.rmtree(folder := lab.folder / "collected" / name, ignore_errors=True)
    with Server(lab.folder, name) as server:
        robot.open(server.address).work(until=troubles[0] - 2)
        robot.act(troubles[0] - 2, *robot.page.evaluate(robot.SEES))
        robot.act(troubles[0] - 2, *robot.page.evaluate(robot.SEES))
        robot.page.reload()
        robot.through_troubles(server, troubles)
    robot.context.close()
    dataset = ChoiceDataset(**lab.datasets[name])
    tables, _ = read_collected(name, folder, dataset.protocol(0), dataset.reading())
    trials, seen = tables["trials"].fillna(""), pd.DataFrame(robot.seen).T.fillna("")
    assert list(trials["trial"]) == list(seen.index)
    assert list(trials["item"]) == list(seen["item"])
    assert list(trials["response_x"]) == [robot.answers.get(it) or "" for it in seen.index]
    assert list(trials["feedback_x"]) == list(seen["right"])
    asked = (trials["kind"] == "choice").to_numpy()
    assert list(trials["options_shown"][asked]) == list(seen["options"][asked].map("|".join))
    assert tables["sessions"]["status"].item() == "finished"
    return tables, trials, seen


def test_the_word_list(lab, browser, monkeypatch):
    robot = ChoiceRobot(browser, lambda trial, *_: trial % 4)
    tables, trials, seen = taken(lab, "words", robot, (12, 15, 18, 21), monkeypatch)
    assert list(trials["kind"]) == ["observe"] * 8 + ["choice"] * 24
    is_praised = (seen["line"] == "Correct!").to_numpy()
    assert list(is_praised[:24]) == list((trials["response_x"] == trials["target_x"])[:24])
    assert set(seen["line"][24:]) == {""} and set(trials["group"]) == {"corrected"}
    assert list(tables["answers"]["answer"]) == ["yes", "I guessed, mostly."]


def test_the_bandit(lab, browser, monkeypatch):
    robot = ChoiceRobot(browser, lambda trial, *_: None if trial % 25 == 0 else trial // 3 % 2)
    tables, trials, seen = taken(lab, "bandit", robot, (5, 14, 17, 31), monkeypatch)
    said = {"You won 1 point.": 1, "No points.": 0, "Too slow!": ""}
    assert list(trials["reward"]) == [said[it] for it in seen["line"]]
    assert list(trials.loc[trials["rt"] == "", "trial"]) == [25, 50]
    assert tables["sessions"]["input"].item() == "keyboard"
    assert all(re.match(r"http://127\.0\.0\.1|data:", it) for it in robot.requests)


def test_a_simulated_participant_and_a_keyboard_in_another_script(lab, browser, monkeypatch):
    monkeypatch.chdir(lab.folder)
    shutil.rmtree(folder := lab.folder / "collected/bandit", ignore_errors=True)
    with Server(lab.folder, "bandit") as server:
        robot = ChoiceRobot(browser).open(f"{server.address}?simulate")
        robot.until("Your answers are saved")
        robot.open(f"{server.address}?preview").work(until=1)
        robot.page.dispatch_event("body", "keydown", {"key": "ח", "code": "KeyJ"})
        robot.until(lambda: robot.page.query_selector(".option:nth-child(2).chosen"), tick=20)
        robot.context.close()
    dataset = ChoiceDataset(**lab.datasets["bandit"])
    tables, _ = read_collected("bandit", folder, dataset.protocol(0), dataset.reading())
    assert list(tables["sessions"]["status"]) == ["finished"]
    assert tables["trials"]["simulated"].all() and set(tables["trials"]["reward"]) == {0, 1}
