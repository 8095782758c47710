"""Robots take the order task in Chromium and Firefox."""

import base64
import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from browsing import Robot, Server, each_browser  # noqa: F401
from relatum.adaptation.browser.protocol import ANSWERS
from relatum.adaptation.dataset import OrderDataset
from relatum.adaptation.people.classes import class_table, phase_ends
from relatum.adaptation.people.trials import as_lists
from relatum.adaptation.stimuli.images import render
from relatum.collect.tables import read_collected
from support import Project

pytestmark = pytest.mark.browser
DESIGN = {"alpha": [0.2, 0.8], "pairs": 4, "blocks": 2, "choices": 2, "probes": 3}
DATASET = {"collect": {"participants": 8, "idle_minutes": 10_000}, "design": DESIGN}


class OrderRobot(Robot):
    """It answers from the screen alone, as someone would who takes the pathway `answer`."""

    SEES = """() => {
      const scene = document.querySelector(".scene");
      const frames = [...(scene?.querySelectorAll("canvas") ?? [])];
      const isDrawn = (it) => it.getContext("2d").getImageData(0, 0, 224, 224).data.some(Boolean);
      if (!scene || scene.querySelector(":disabled") || !frames.every(isDrawn)) return null;
      return [scene.classList[1], scene.innerText, frames.map((it) => it.toDataURL())];
    }"""
    TICK = 200

    def __init__(self, *given, **named):
        super().__init__(*given, **named)
        self.seen, self.first_step = {}, None

    def go_on(self, screen):
        if self.page.locator("#example").count():
            frames = "[...document.querySelectorAll('canvas')].map((it) => it.toDataURL())"
            marked = self.page.evaluate("+!!document.querySelector('figure + figure figcaption')")
            larger = grows(pixels(self.page.evaluate(frames))) == marked
            self.more_is_larger = larger == ("more" in self.page.inner_text("figcaption"))
        super().go_on(screen)

    def act(self, trial, question, text, frames):
        images = self.seen[trial] = pixels(frames)
        if question == "watch":
            self.step = grows(images)
            self.first_step = self.step if self.first_step is None else self.first_step
            return self.wait(500)
        is_redefined = self.step != self.first_step and self.answer == "representational"
        larger = self.more_is_larger != is_redefined
        if question == "order":
            name = "right" if grows(images) == self.step else "reversed"
        elif question == "which":
            name = "bottom" if (grows(images) == larger) == ("more" in text) else "top"
        else:
            name = "rises" if self.step == larger else "falls"
        assert trial not in self.answers, "a trial was asked twice"
        self.answers[trial], button = name, f"[data-option='{ANSWERS.index(name)}']"
        if trial % 2:
            self.press(button)
        else:
            key = self.page.get_attribute(button, "data-shortcut")
            self.key({"arrowup": "ArrowUp", "arrowdown": "ArrowDown"}.get(key, key))
        return self.wait(40)


def pixels(frames):
    files = (io.BytesIO(base64.b64decode(each.partition(",")[2])) for each in frames)
    return np.array([np.asarray(Image.open(each))[..., 0] for each in files])


def grows(images):
    return bool(images[1].sum() > images[0].sum())


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lab") / "my project", warm=True)
    project.configure(adaptation={"datasets": {"people": DATASET}}).run("experiment")
    return project


def test_the_tables_hold_what_a_robot_saw_and_did(lab, browser):
    pathway = {"chromium": "relational", "firefox": "representational"}[browser.browser_type.name]
    shutil.rmtree(folder := lab.folder / "collected/people", ignore_errors=True)
    with Server(lab.folder, "people") as server:
        robot = OrderRobot(browser, pathway).open(server.address)
        robot.through_troubles(server, (3, 7, 11, 17)).context.close()
    dataset = OrderDataset(**DATASET)
    tables, _ = read_collected("people", folder, dataset.protocol(0), dataset.reading())
    trials = tables["trials"].astype({"phase": int})
    plan = pd.DataFrame(dataset.protocol(0).trial_list(robot.list))
    found, planned = (it[list(plan)].astype(object).fillna("") for it in (trials, plan))
    pd.testing.assert_frame_equal(found, planned)
    assert trials.set_index("trial")["response_x"].dropna().to_dict() == robot.answers
    assert trials["rt"].notna().equals(trials["question"] != "watch")
    (taken,) = as_lists(trials).values()
    for trial, expected in enumerate(render(taken["pair"]).pixels(), 1):
        if trials["question"][trial - 1] != "trend":
            np.testing.assert_allclose(robot.seen[trial], 255 * expected, atol=0.51)
    (own,) = class_table(phase_ends(trials, dataset.classing), trials).itertuples()
    assert (own.pathway, own.accuracy_2) == (pathway, 1)
    assert own.delta_z_1 == {"high": 1, "low": -1}[own.more_is]  # as the example taught
    assert all(it.startswith((server.address, "data:")) for it in robot.requests)
