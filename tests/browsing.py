"""A server of our own on loopback, and robots that take any study in Chromium or Firefox."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from math import dist

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
BROWSERS = {  # their programs, and how Playwright starts those that are not its own
    "chromium": (("chromium", "google-chrome"), {"args": QUIET}),
    "firefox": (("firefox-esr", "firefox"), {"channel": "moz-firefox"}),
}
ONCE = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
# To ask Snakemake whether the site is up to date would take most of a test's time.
AS_BUILT = """
from unittest.mock import patch
from relatum import cli
with patch.object(cli, "_build_site", lambda _, *place: cli.RESULTS.joinpath(*place, "experiment")):
    cli.main()
"""
ECHO = 500  # ms within which the page takes a second press for half of a double click
# The screen, the trial's number, and what waits for the participant.
LOOK = """() => {
  const {screen, trial} = document.body.dataset;
  if (document.querySelector("#saved")) return ["saved", null, null];
  if (screen === "trial") return [screen, +trial, (SEES)()];
  return [screen, null, document.querySelector(".jspsych-btn:enabled:last-of-type") && []];
}"""
CENTRE = """(selector) => {
  const it = document.querySelector(selector);
  it?.scrollIntoView({block: "nearest"});
  const box = it?.getBoundingClientRect();
  return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""


@contextmanager
def launched(name):
    programs, options = BROWSERS[name]
    if not (program := next(filter(None, map(shutil.which, programs)), None)):
        pytest.skip(f"there is no {name}")
    with (
        sync_playwright() as it,
        getattr(it, name).launch(executable_path=program, **options) as browser,
    ):
        yield browser


def chromium():
    return launched("chromium")


@pytest.fixture(name="browser", scope="module", params=BROWSERS)
def each_browser(request):
    """Import it, and a test that takes `browser` runs in both."""
    with launched(request.param) as it:
        yield it


class Server:
    """`relatum serve`, on a site that is there unless it `builds` one."""

    def __init__(self, folder, name, builds=False):
        self.folder, self.name, self.port = folder, name, 0
        self.script = "from relatum.cli import main; main()" if builds else AS_BUILT

    def start(self):
        self.process = subprocess.Popen(
            [sys.executable, "-c", self.script, "serve", self.name, "--port", str(self.port)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.said = ""
        while "Ctrl-C" not in self.said:
            line = self.process.stdout.readline()
            assert line, self.said
            self.said += line
        self.address, self.port = re.search(r"(http://127.0.0.1:(\d+)/)", self.said).groups()
        self.progress = re.search(r"Progress: +(\S+)", self.said)[1]
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


class Robot:
    """A participant who knows the shell's screens, and winds the page's clock on.

    A task's robot gives `SEES`, which says what waits in a trial, as null or a list, and
    `act(trial, *that_list)`, which does it and notes it in `answers` or `watched`.
    """

    SEES = "() => null"
    TICK = 1000  # ms that pass while nothing waits

    def __init__(self, browser, answer=None, by="mouse", size=(1280, 720), in_disguise=False):
        viewport = dict(zip(("width", "height"), size, strict=True))
        self.context = browser.new_context(viewport=viewport, has_touch=by == "touch")
        self.context.clock.install()
        if in_disguise:  # as a person, who alone is given the completion address
            self.context.add_init_script("delete Navigator.prototype.webdriver")
        self.answer, self.by = answer, by
        self.pressed, self.waited = None, 0  # the last spot, and the ms since
        self.answers, self.watched, self.errors, self.requests, self.asked = {}, [], [], [], []

    def open(self, address):
        self.address, self.page, self.list, self.run = address, self.context.new_page(), None, None
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("dialog", lambda dialog: (self.asked.append(dialog.type), dialog.accept()))
        self.page.goto(address)
        return self

    @property
    def state(self):
        """The run that this browser began last. A preview keeps none."""
        runs = self.page.evaluate("Object.values(localStorage).map((it) => JSON.parse(it))")
        return max((it for it in runs if it["start"]), key=_began, default=None)

    def wait(self, ms):
        self.page.clock.run_for(ms)
        self.waited += ms

    def until(self, condition, tick=500):
        """Wind the clock until a function holds, or the page shows a text."""
        shows = lambda: condition in self.page.inner_text("body")  # noqa: E731
        for _ in range(400):
            if (condition if callable(condition) else shows)():
                return self
            self.wait(tick)
            self.page.wait_for_timeout(20)
        raise AssertionError(f"stuck at: {self.page.inner_text('body')}")

    def until_saved(self):
        return self.until(lambda: not self.state["unsent"])

    def key(self, key):
        if key in ("Enter", "Space"):
            self.wait(ECHO)
        self.page.keyboard.press(key)

    def press(self, selector):
        if self.by == "keyboard":
            self.tab_to(selector)
            self.key("Enter")
            return
        spot = self.centre(selector)
        if self.pressed and dist(spot, self.pressed) < 30:
            self.wait(max(0, ECHO - self.waited))
        self.pressed, self.waited = spot, 0
        (self.page.touchscreen.tap if self.by == "touch" else self.page.mouse.click)(*spot)

    def tab_to(self, selector):
        for _ in range(30):
            if self.page.evaluate("(it) => document.activeElement.matches(it)", selector):
                return
            self.key("Tab")
        raise AssertionError(f"Tab does not reach {selector}")

    def centre(self, selector):
        spot = self.page.evaluate(CENTRE, selector)
        assert spot, f"there is no {selector}"
        return spot

    def work(self, until=None, look=lambda *_: None):
        """To the end, or until a screen of that name or the trial of that number waits."""
        idle = 0
        while idle < 400:
            screen, trial, waiting = self.page.evaluate(LOOK.replace("SEES", self.SEES))
            look(screen, trial, waiting)
            assert not self.errors
            if trial and self.list is None:
                start = (self.state or {}).get("start", {"list": 0, "run": None})
                self.list, self.run = start["list"], start["run"]
            if screen == "saved" or (until and until in (screen, trial) and waiting is not None):
                return self
            idle = idle + 1 if waiting is None or not trial else 0
            if waiting is None:
                self.wait(self.TICK)
            elif trial:
                self.act(trial, *waiting)
            else:
                self.go_on(screen)
        raise AssertionError(f"stuck at: {self.page.inner_text('body')}")

    def go_on(self, screen):
        if screen == "about":
            self.page.fill("#age", "31")
            self.page.select_option("select", "non-binary")
        elif screen == "questions":  # the last option, the lowest number, or a few words
            for question in self.page.locator("fieldset").all():
                field = question.locator("input, textarea").last
                if field.get_attribute("type") == "radio":
                    field.evaluate("(it) => it.click()")
                else:
                    field.fill(field.get_attribute("min") or "I guessed, mostly.")
        self.press(".jspsych-btn:enabled:not(#jspsych-instructions-back)")

    def through_troubles(self, server, trials=(2, 4, 6, 8)):
        """To the end, with a reload at the first of these trials, no network from the second to
        the third, and no server from there to the fourth. A reload must come at a trial that waits
        for an answer."""
        self.work(until=trials[0]).page.reload()
        self.work(until=trials[1]).context.set_offline(True)
        assert self.work(until=trials[2]).state["unsent"]
        server.kill()
        self.context.set_offline(False)
        assert self.work(until=trials[3]).state["unsent"]
        server.start()
        return self.work()


def _began(run):
    return run["start"]["began"]
