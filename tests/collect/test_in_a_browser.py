"""The study itself, in Chromium, through `relatum serve` and stand-ins for the other savers."""

import csv
import json
import subprocess
import sys
import zipfile
from functools import cache, partial
from itertools import count

import numpy as np
import pandas as pd
import pytest
import yaml

from browsing import Files, Robot, Server, chromium, stand_in
from collecting import SHORT
from relatum.alignment.config import AlignmentDataset
from relatum.alignment.simulation import take_part
from relatum.collect.tables import read_collected
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import BUILT_IN
from support import TINY_FITS, Project, blocks

pytestmark = pytest.mark.browser
PID = "5f0c0ffee5f0c0ffee5f0c0f"


@pytest.fixture(scope="module")
def browser():
    with chromium() as it:
        yield it


class Service(Files):
    """JATOS and DataPipe, as their documentation describes them."""

    JATOS_JS = """
    const ask = (path, body) => fetch("/" + path, {method: "POST", body: JSON.stringify(body)});
    sessionStorage.result ??= Math.floor(1e6 * Math.random());
    const component = Date.now();
    let batch;
    var jatos = {
      urlQueryParameters: Object.fromEntries(new URLSearchParams(location.search)),
      onLoad: async (then) => { batch = await (await ask("batch", {})).json(); then(); },
      appendResultData: async (data) => {
        if (!(await ask("append", [sessionStorage.result, component, data])).ok) throw "failed";
      },
      batchSession: {
        getAll: () => structuredClone(batch.data),
        set: async (name, value) => {
          const answer = await ask("batch", {version: batch.version, name, value});
          batch = await answer.json();
          if (!answer.ok) throw "the version has changed";
        },
      },
      endStudyAndRedirect: (address) => location.assign(address),
    };"""
    results, files, arrivals, posts = {}, {}, count(), count(1)
    batch = {"version": 0, "data": {}}  # noqa: RUF012

    def do_GET(self):
        if self.path.endswith("/jatos.js"):
            return self.answer(200, self.JATOS_JS)
        return self.answer(200, "Done") if self.path.startswith("/done") else super().do_GET()

    def do_POST(self):
        body, loses_answer = json.loads(self.body()), next(self.posts) % 3 == 0
        if self.path == "/batch":
            is_current = body.get("version", self.batch["version"]) == self.batch["version"]
            if body and is_current:
                self.batch["data"][body["name"]] = body["value"]
                self.batch["version"] += 1
            return self.answer(200 if is_current else 409, json.dumps(self.batch))
        if self.path == "/append":
            name = f"study_result_{body[0]}/comp-result_{body[1]}/data.txt"
            self.results[name] = self.results.get(name, "") + body[2]
            return self.answer(502 if loses_answer else 200, "")
        assert body["experimentID"] == "abc123"
        if self.path == "/api/condition/":
            return self.answer(200, json.dumps({"condition": next(self.arrivals)}))
        if body["filename"] in self.files:
            return self.answer(400, json.dumps({"error": "FILE_EXISTS"}))
        self.files[body["filename"]] = body["data"]
        return self.answer(504 if loses_answer else 201, "{}")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lab") / "my project", warm=True)
    with stand_in(partial(Service, directory=project.folder)) as project.host:
        hosted = {"datapipe": "abc123", "datapipe_api": f"{project.host}api"}
        collect = {"participants": 8, "completion_url": f"{project.host}done?cc=C0DE"}
        project.datasets = {
            "paper": {"collect": {"participants": 4}, "models": ["memory", "random"]} | TINY_FITS,
            "short": {"collect": collect | {"idle_minutes": 10_000}, "design": SHORT},
            "hosted": {"collect": collect | hosted, "design": SHORT | {"observation_rounds": 0}},
        }
        project.configure(alignment={"datasets": project.datasets}).run("experiment")
        yield project


def protocol_of(lab, name):
    return AlignmentDataset(**lab.datasets[name]).protocol(0)


def as_memory(protocol):
    """The answers that the simulator gives the built-in model `memory` on each list."""

    @cache
    def answers(number):
        plan, model = protocol.trial_list(number), Model(BUILT_IN["memory"].spec())
        person, is_right = take_part(
            model, plan, f"robot {number}", {"rate": (0.4, 0.6), "alpha": (0.9, 1)}, 0
        )
        right = protocol.new_home(number)
        return [*person.choices, right if is_right else 2 * len(plan.houses) + 1 - right]

    return lambda number, trial: answers(number)[trial - 1]


def assert_as_they_did(trials, robot, protocol):
    state = getattr(robot, "left", None) or robot.state  # as it was before leaving the site
    plan = protocol.trial_list(state["start"]["list"])
    places = np.vstack([plan.houses, protocol.design.new_houses])
    rows = trials[trials["participant"].str.endswith(state["run"])].reset_index(drop=True)
    expected = pd.DataFrame(plan.columns())
    pd.testing.assert_frame_equal(
        rows[list(expected)].astype({"block": float}), expected, check_dtype=False
    )
    answered = rows.dropna(subset="response_x").set_index("trial")[["response_x", "response_y"]]
    assert dict(zip(answered.index, answered.to_numpy().tolist(), strict=True)) == {
        trial: places[house].tolist() for trial, house in robot.answers.items()
    }
    assert len(robot.watched) == len(set(robot.watched)), "a trial was shown twice"


def collected(lab, name):
    reading = AlignmentDataset(**lab.datasets[name]).reading()
    return read_collected(name, lab.folder / "collected" / name, protocol_of(lab, name), reading)


def test_robots_take_the_papers_study_in_all_four_cells(lab, browser):
    protocol = protocol_of(lab, "paper")
    devices = [
        ("mouse", (1280, 720)),
        ("touch", (768, 1024)),
        ("keyboard", (1280, 720)),
        ("touch", (1024, 700)),
    ]
    with Server(lab.folder, "paper") as server:
        robots = [
            Robot(browser, as_memory(protocol), *device)
            .open(f"{server.address}?PROLIFIC_PID={PID}{i}")
            .work()
            for i, device in enumerate(devices)
        ]
        late = Robot(browser, None).open(server.address)
        late.page.get_by_text("has all the participants that it needs").wait_for()
        late.page.goto(server.progress)
        assert "Simulated participants: 4 of 4 have finished" in late.page.inner_text("body")
    assert all(url.startswith(server.address) for robot in robots for url in robot.requests)

    lab.run("--config", "alignment={run: [paper]}")
    trials, sessions = (lab.table(f"alignment/paper/{it}.csv") for it in ("trials", "sessions"))
    for robot in robots:
        assert_as_they_did(trials, robot, protocol)
        assert (len(robot.answers), len(robot.watched)) == (31, 60)
    assert list(sessions["list"]) == [1, 2, 3, 4]
    assert list(sessions["input"]) == [by for by, _ in devices]
    assert set(trials[["age", "gender"]].itertuples(index=False)) == {(31, "non-binary")}
    displays = lab.table("alignment/paper/displays.csv")
    for name, intended in (("cue", 1000), ("monster", 3000), ("gap", 1000)):
        assert displays[name].count() == 240
        assert displays[name].median() == pytest.approx(intended, abs=17)
    assert displays["others"].nunique() > 100 and not displays["interrupted"].any()
    choosing = lab.table("alignment/paper/clicks.csv").query("stage == 'choose'")
    expected = [2 + (trial % 5 == 0) for trial in robots[0].answers]
    assert choosing.groupby(["participant", "trial"]).size().tolist() == expected * 4
    assert set(lab.table("alignment/paper/best_models.csv")["model"]) == {"memory"}
    page = lab.result("report.html").read_text()
    assert "4 simulated participants" in page
    assert not [
        it
        for it in lab.folder.glob("[rl]*/**/*.*")
        if it.is_file() and PID.encode() in it.read_bytes()
    ]


def test_troubles_lose_nothing_and_nobody_learns_twice(lab, browser):
    protocol, person = protocol_of(lab, "short"), partial(Robot, browser, in_disguise=True)
    with Server(lab.folder, "short") as server:
        address = f"{server.address}?PROLIFIC_PID={PID}&SESSION_ID=secret"
        robot = person(as_memory(protocol)).open(address).work(until=4)
        robot.choose(4)
        robot.page.reload()  # during the feedback
        robot.page.clock.run_for(500)
        robot.work(until=5)
        robot.page.evaluate("dispatchEvent(new Event('blur'))")
        robot.page.clock.run_for(2500)
        robot.page.evaluate("dispatchEvent(new Event('focus'))")

        robot.context.set_offline(True)
        robot.work(until=7)
        assert robot.state["unsent"] and robot.page.is_visible("#offline")
        robot.context.set_offline(False)
        robot.work(until=10)

        server.kill()
        robot.work(until=11)
        first_tab = robot.page
        server.start()
        robot.open(address)
        first_tab.get_by_text("opened in another tab").wait_for()
        robot.work(until=12)
        while robot.state["unsent"]:
            robot.page.clock.run_for(1000)

        guesser = person(None).open(f"{server.address}?PROLIFIC_PID={PID}")
        guesser.page.get_by_text("can be taken only once").wait_for()
        elsewhere = person(robot.answer)
        elsewhere.answers, elsewhere.watched = robot.answers, robot.watched
        elsewhere.open(address).work().page.reload()
        elsewhere.page.get_by_text("You have already taken part").wait_for()
        elsewhere.left = elsewhere.work().state
        elsewhere.press("#finish")
        elsewhere.page.wait_for_url("**/done?cc=C0DE")
        robot.page.reload()  # the first browser, which was left at trial 12
        robot.page.get_by_text("You have already taken part").wait_for()

        dropout = person(robot.answer).open(server.address).work(until=6)
        while dropout.state["unsent"]:
            dropout.page.wait_for_timeout(20)
        dropout.page.route(
            "**/api/save", lambda it: it.fulfill(status=403, json={"message": "No."})
        )
        dropout.choose(6)
        dropout.page.get_by_text("Your answers cannot be saved").wait_for()
        person(robot.answer).open(f"{server.address}?preview").work()
        decliner = person(None).open(server.address)
        decliner.page.get_by_text("I do not agree").click()
        decliner.page.get_by_text("nothing was recorded").wait_for()
        phone = person(None, "touch", (390, 800)).open(server.address)
        phone.page.get_by_text("Your window is too small").wait_for()

    tables, account = collected(lab, "short")
    assert_as_they_did(tables["trials"], elsewhere, protocol)
    found = tables["sessions"][["status", "list", "n_trials"]].to_numpy().tolist()
    assert found == [["finished", 1, 13], ["unfinished", 2, 5]]
    own = tables["displays"][tables["displays"]["participant"].str.endswith(elsewhere.left["run"])]
    assert own.query("interrupted")["trial"].tolist() == [4]
    (away,) = own.query("focus_losses > 0").itertuples()
    assert (away.trial, away.away) == (5, pytest.approx(2500, abs=400))
    assert "a reload cut short: 1." in " ".join(account.notes)


def test_jatos_and_datapipe_on_stand_ins(lab, browser):
    protocol, folder = protocol_of(lab, "hosted"), lab.folder / "collected/hosted"
    person = partial(Robot, browser, in_disguise=True)
    with zipfile.ZipFile(lab.result("alignment/hosted/experiment/hosted.jzip")) as archive:
        archive.extractall(lab.folder / "jatos")
    (study,) = (json.loads(path.read_text()) for path in lab.folder.glob("jatos/*.jas"))
    (component,) = study["data"]["componentList"]
    assert (study["version"], component["reloadable"]) == ("3", True)
    on_jatos = f"{lab.host}jatos/{study['data']['dirName']}/{component['htmlFilePath']}"
    static = f"{lab.host}results/alignment/hosted/experiment/"

    # Both pages load before either claims, so the second claim meets a changed batch session.
    robots = [person(as_memory(protocol)).open(f"{on_jatos}?participant={i}") for i in (1, 2)]
    for robot in robots:
        robot.work(until=3).page.reload()
        robot.left = robot.work().state
    robots[0].press("#finish")
    robots[0].page.wait_for_url("**/done?cc=C0DE")
    assert sorted((it["list"], it["complete"]) for it in Service.batch["data"].values()) == [
        (0, True),
        (1, True),
    ]
    robots.append(person(as_memory(protocol)).open(static).work())
    person(as_memory(protocol)).open(f"{static}?participant=1").work()  # a second visit

    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "jatos_results.jrzip", "w") as archive:
        for name, text in (Service.results | {"metadata.json": '{"data": []}'}).items():
            archive.writestr(name, text)
    for name, text in Service.files.items():
        (folder / name).write_text(text)
    tables, account = collected(lab, "hosted")
    for robot in robots:
        assert_as_they_did(tables["trials"], robot, protocol)
    assert sorted(tables["sessions"]["status"]) == ["finished"] * 3 + ["second_visit"]
    assert ["had taken part before" in each for each in account.notes].count(True) == 1


@pytest.mark.thorough
def test_the_manuals_pilot(lab, browser, tmp_path):
    project = Project(tmp_path, warm=True)
    project.write("config.yaml", blocks("online.md", "yaml")[0])
    (project.result("alignment")).mkdir(parents=True)
    project.result("alignment/_shared").symlink_to(lab.result("alignment/_shared"))
    with Server(project.folder, "pilot") as server:
        for mode in ("", "", "=visual"):
            robot = Robot(browser, None).open(f"{server.address}?simulate{mode}")
            while not robot.page.is_visible("#saved"):
                robot.page.clock.run_for(5000)
                assert not robot.errors
    config = yaml.safe_load(blocks("online.md", "yaml")[0])
    config["alignment"]["datasets"]["pilot"] |= {"models": []}
    project.configure(**config).run()
    page = project.result("report.html").read_text()
    assert "3 simulated participants" in page and "must wait" in page and "Each participant" in page
    command = [sys.executable, "-c", "from relatum.cli import main; main()", "people", "pilot"]
    listed = subprocess.check_output(command, cwd=project.folder, text=True).splitlines()
    assert [row["status"] for row in csv.DictReader(listed)] == ["finished"] * 3
