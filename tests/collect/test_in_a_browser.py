"""The study in both browsers, through `relatum serve` and stand-ins for the other savers."""

import re
import shutil
import zipfile
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

from browsing import ONCE, Server, each_browser  # noqa: F401
from collecting import SHORT, collecting
from monster_robot import MonsterRobot
from relatum.alignment.config import AlignmentDataset
from relatum.alignment.simulation import take_part
from relatum.collect.tables import read_collected
from relatum.collect.wording import wording
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import BUILT_IN
from stand_ins import Services, hosting
from support import Project

pytestmark = pytest.mark.browser
PID = "5f0c0ffee5f0c0ffee5f0c0f"
QUESTIONS = {
    "strategy": "How did you <choose>?",
    "effort": {"text": "Did you try?", "options": ["No", 'Yes, "hard"'], "required": True},
    "sleep": {"text": "Hours of sleep?", "range": [4.5, 24]},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lab") / "my project", warm=True)
    with hosting(project.folder) as project.host:
        done = f"{project.host.address}done"
        collect = {"participants": 8, "completion_url": f"{done}?cc=C0DE", "idle_minutes": 10_000}
        hosted = {"datapipe": "abc123", "datapipe_api": f"{project.host.address}api"}
        hosted |= {"completion_url": f"{done}?survey_code={{participant}}", "title": "<b>Ours</b>"}
        brief = SHORT | {"observation_rounds": 0}
        project.datasets = {
            "short": {"collect": collect | {"questions": QUESTIONS}, "design": SHORT},
            "hosted": {"collect": collect | hosted, "design": brief},
            "hebrew": {"collect": collect | in_hebrew(project), "design": SHORT | {"blocks": 1}},
        }
        project.configure(alignment={"datasets": project.datasets}).run("experiment")
        yield project


@pytest.fixture
def lab(built):
    """With nothing collected yet."""
    shutil.rmtree(built.folder / "collected", ignore_errors=True)
    jzip = built.result("alignment/hosted/experiment/hosted.jzip")
    with zipfile.ZipFile(jzip) as archive:
        built.host.services = Services(archive)
        built.jatos = f"{built.host.address}publix/"
        built.static = f"{built.host.address}results/alignment/hosted/experiment/"
        yield built


@pytest.fixture
def person(browser):
    """Makes robots that pass for people, and closes their windows afterwards."""
    yield partial(MonsterRobot, browser, in_disguise=True)
    for context in browser.contexts:
        context.close()


def in_hebrew(project):
    """Every text, with no Latin letter."""
    dataset = collecting()
    texts = dict.fromkeys(wording(dataset.collect, dataset.protocol(0))["short"], "מילה <&>")
    project.write("text.md", "# שלום\n\n[מידע](sheet.pdf)")
    project.write("sheet.pdf", "%PDF-1.4")
    files = dict.fromkeys(("consent", "instructions", "debriefing"), "text.md")
    return files | {"texts": texts, "language": "he", "title": "מחקר", "questions": {"q": "למה"}}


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
    plan = protocol.trial_list(robot.list)
    places = np.vstack([plan.houses, protocol.design.new_houses])
    rows = trials[trials["participant"].str.endswith(robot.run)].reset_index(drop=True)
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


def test_a_reload_and_outages_lose_nothing(lab, browser, person):
    protocol = protocol_of(lab, "short")
    by = {"chromium": "touch", "firefox": "keyboard"}[browser.browser_type.name]
    with Server(lab.folder, "short") as server:
        robot = person(as_memory(protocol), by).open(server.address)
        robot.through_troubles(server, (4, 5, 8, 11)).page.reload()
        robot.until("You have already taken part")
    tables, _ = collected(lab, "short")
    assert_as_they_did(tables["trials"], robot, protocol)
    assert tables["sessions"]["input"].item() == by
    times = tables["displays"][["cue", "monster", "gap"]].median()
    assert list(times) == pytest.approx([1000, 3000, 1000], abs=17)
    assert tables["answers"][["question", "answer"]].to_numpy().tolist() == [
        ["strategy", "I guessed, mostly."],
        ["effort", 'Yes, "hard"'],
        ["sleep", "4.5"],
    ]


@ONCE
def test_nobody_learns_twice(lab, person):
    protocol = protocol_of(lab, "short")
    with Server(lab.folder, "short") as server:
        address = f"{server.address}?PROLIFIC_PID={PID}&SESSION_ID=secret"
        robot = person(as_memory(protocol)).open(address).work(until=4)
        robot.choose(4)
        robot.page.reload()  # during the feedback
        first_tab = robot.work(until=10).page
        robot.open(address)
        first_tab.get_by_text("opened in another tab").wait_for()
        robot.work(until=12).until_saved()

        person().open(f"{server.address}?PROLIFIC_PID={PID}").until("can be taken only once")
        elsewhere = person(robot.answer)
        elsewhere.answers, elsewhere.watched = robot.answers, robot.watched
        elsewhere.open(address).work().until("completion code, it is: C0DE").press("#finish")
        elsewhere.page.wait_for_url("**/done?cc=C0DE")
        elsewhere.open(server.address).until("You have already taken part")  # with no id
        robot.page.reload()  # the first browser, which was left at trial 12
        robot.until("You have already taken part")

        shared = person(robot.answer).open(f"{server.address}?participant=P01").work(until=5)
        shared.page.close()
        shared.open(server.address).until("Was that you?").press(".jspsych-btn + .jspsych-btn")
        shared.until("I do not agree")
        person(robot.answer).open(f"{server.address}?preview").work()

    tables, account = collected(lab, "short")
    assert_as_they_did(tables["trials"], robot, protocol)
    found = tables["sessions"][["status", "list", "n_trials"]].to_numpy().tolist()
    assert found == [["finished", 1, 13], ["unfinished", 2, 4]]
    own = tables["displays"][tables["displays"]["participant"].str.endswith(robot.run)]
    assert own.query("interrupted")["trial"].tolist() == [4]
    assert "a reload cut short: 1." in " ".join(account.notes)


@ONCE
def test_careless_hands_and_a_shrinking_window(lab, person):
    protocol = protocol_of(lab, "short")
    plan = protocol.trial_list(0)
    with Server(lab.folder, "short") as server:
        robot = person(lambda _, trial: int(plan.homes[plan.items[trial - 1]] + 1) % 3)
        page = robot.open(server.address).work(until="about").page
        page.fill("#age", "12")
        robot.press(".jspsych-btn")
        assert "must be 18 or older" in page.evaluate("age.validationMessage")

        robot.work(until=2).page.set_viewport_size({"width": 600, "height": 400})
        robot.until("Your window is too small", tick=0).key("Escape")
        robot.wait(60_000)
        assert page.is_visible("#small") and page.get_attribute("body", "data-trial") == "2"
        page.set_viewport_size({"width": 1280, "height": 720})
        page.wait_for_selector("#small", state="hidden")

        robot.work(until=4).choose(4)
        robot.until(lambda: page.is_visible(".cued"), tick=20)
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
        robot.press(".cued")
        robot.wait(150)
        assert page.get_attribute("body", "data-trial") == "5"
        page.mouse.click(*robot.pressed)  # the second half of a double click
        assert not page.is_visible(".chosen")

        robot.by = "keyboard"
        robot.select(f".house[data-option='{robot.answer(0, 5)}']")
        robot.answers[5] = robot.answer(0, 5)
        page.keyboard.down("Enter")
        robot.wait(600)
        page.keyboard.down("Enter")  # held
        robot.wait(600)
        assert page.is_visible(".cued")
        page.keyboard.up("Enter")
        page.clock.resume()

        robot.work(until=6).page.evaluate("dispatchEvent(new Event('blur'))")
        robot.wait(2500)
        page.evaluate("dispatchEvent(new Event('focus'))")
        robot.answer = as_memory(protocol)
        robot.work()
    tables, _ = collected(lab, "short")
    assert_as_they_did(tables["trials"], robot, protocol)
    away = tables["displays"].query("focus_losses > 0").set_index("trial")["away"]
    assert list(away.index) == [2, 6] and away[2] >= 60_000 and away[6] >= 2500
    assert (
        list(tables["clicks"].query("trial == 5 and stage == 'choose'")["by"]) == ["keyboard"] * 2
    )


@ONCE
def test_those_who_cannot_go_on_are_told_what_to_do(lab, person):
    protocol = protocol_of(lab, "short")
    with Server(lab.folder, "short") as server:
        address = f"{server.address}?PROLIFIC_PID={PID}"
        decliner = person().open(address).work(until="consent")
        decliner.press(".jspsych-btn + .jspsych-btn")
        decliner.until("nothing was recorded").until("return your submission")
        person(size=(390, 800)).open(address).until("too small").until("return your submission")

        robot = person(as_memory(protocol)).open(address).work(until=6)
        robot.until_saved().page.reload()
        robot.work(until=6).page.route("**/api/save", lambda it: it.fulfill(status=507))
        assert not robot.asked
        robot.choose(6)
        robot.until("cannot be sent just now").page.reload()
        assert robot.asked == ["beforeunload"]
        robot.page.route("**/api/save", lambda it: it.fulfill(status=413, body="<html>"))
        with robot.until("Your answers cannot be saved").page.expect_download() as download:
            robot.press("a")
        download.value.save_as(lab.folder / "collected/short/rescued.json")
    assert list(collected(lab, "short")[0]["sessions"]["n_trials"]) == [6]


@ONCE
def test_a_study_in_another_language_has_no_english(lab, person):
    read = set()
    everything = """() => [...document.querySelectorAll("*")].flatMap((it) => [
      it.ariaLabel, it.alt, it.validationMessage, it.matches("input[type=submit]") && it.value,
    ]).concat(document.title, document.body.innerText)"""
    with Server(lab.folder, "hebrew") as server:
        robot = person(lambda _, trial: 3 if trial == 7 else 0).open(server.address)
        page = robot.work(until="consent").page
        assert page.request.get(page.evaluate("document.links[0].href")).body() == b"%PDF-1.4"
        robot.work(look=lambda *_: read.update(filter(None, page.evaluate(everything))))
        assert page.evaluate("[document.documentElement.lang, document.dir]") == ["he", "rtl"]
    assert "מילה <&>" in read and not re.findall("[A-Za-z]+", " ".join(read))


def downloaded(lab):
    """The tables, from JATOS's export and DataPipe's files."""
    services, folder = lab.host.services, lab.folder / "collected/hosted"
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "jatos_results.jrzip", "w") as archive:
        for name, text in (services.results | {"metadata.json": '{"data": []}'}).items():
            archive.writestr(name, text)
    for name, text in services.files.items():
        (folder / name).write_text(text)
    return collected(lab, "hosted")


@ONCE
def test_jatos_and_datapipe_on_stand_ins(lab, person):
    protocol, services = protocol_of(lab, "hosted"), lab.host.services
    person = partial(person, as_memory(protocol))
    # Both pages load before either claims, so the second claim meets a changed batch session.
    robots = [person().open(f"{lab.jatos}general?participant=a%26{i}") for i in (1, 2)]
    for robot in robots:
        robot.work(until=3).page.reload()
        robot.work()
    robots[0].press("#finish")
    robots[0].page.wait_for_url("**/done?survey_code=a%261")
    claims = [(it["list"], it["complete"]) for it in services.batch["data"].values()]
    assert claims == [(0, True), (1, True)]

    services.has_websocket = False
    robots.append(person().open(f"{lab.jatos}general").work())
    assert robots[-1].list == 2
    robots.append(person().open(lab.static).work())
    robots[-1].until(f"code, it is: p-{robots[-1].run}")  # whose link had no id for the address
    person().open(f"{lab.static}?participant=a%261").work()  # a second visit

    tables, account = downloaded(lab)
    for robot in robots:
        assert_as_they_did(tables["trials"], robot, protocol)
    assert sorted(tables["sessions"]["status"]) == ["finished"] * 4 + ["second_visit"]
    assert ["had taken part before" in each for each in account.notes].count(True) == 1


@ONCE
def test_jatos_tells_people_at_one_computer_apart(lab, person):
    robot = person(as_memory(protocol_of(lab, "hosted"))).open(f"{lab.jatos}general").work(until=3)
    runs = [robot.run]
    robot.page.close()
    robot.open(f"{lab.jatos}general").until("Was that you?").work()  # yes
    assert robot.run == runs[0]
    for link in ("general", "personal1", "personal2"):
        robot.page.close()
        robot.answers = {}
        robot.open(lab.jatos + link)
        if link == "general":
            robot.until("Was that you?").press(".jspsych-btn + .jspsych-btn")
        runs.append(robot.until("I do not agree").work(until=1).run)
    assert list(downloaded(lab)[0]["sessions"]["participant"]) == [f"p-{run}" for run in runs]

    robot.open(f"{lab.jatos}personal3").work(until="consent").press(".jspsych-btn + .jspsych-btn")
    robot.until("Only your visit and the id in your link were recorded")


@ONCE
def test_a_services_final_refusal_stops_the_study(lab, person):
    services, answer = lab.host.services, as_memory(protocol_of(lab, "hosted"))
    robot = person(answer)
    for number, services.refusal in enumerate(["EXPERIMENT_FINALIZED", "SESSION_LIMIT_REACHED"]):
        robot.open(f"{lab.static}?PROLIFIC_PID={number}").work(until="about").go_on("about")
        robot.until(f"(DataPipe: {services.refusal})").until("return your submission").page.close()
    services.refusal = "UPLOAD_ERROR"  # which may pass
    robot.open(f"{lab.static}?participant=P01").work(until="about").go_on("about")
    robot.until("cannot be sent just now")
    services.refusal = None
    robot.work()
    for status in (403, 413):
        services.refusal = None
        robot = person(answer).open(f"{lab.jatos}general").work(until=2)
        robot.until_saved()  # or the refusal may meet an earlier trial's answer
        services.refusal = status
        robot.choose(2)
        robot.until(f"(JATOS: {status})").until("Save the file")


@ONCE
def test_a_pilot_takes_itself_and_counts_as_simulated(lab, browser):
    with Server(lab.folder, "short") as server:
        robot = MonsterRobot(browser, None).open(f"{server.address}?simulate")
        robot.until(lambda: robot.page.is_visible("#saved"), tick=5000)
        robot.page.goto(server.progress)
        assert "Simulated participants: 1 of" in robot.page.inner_text("body")
    assert not robot.errors
    assert all(url.startswith(server.address) for url in robot.requests)
