"""A server of our own on loopback, and robots that take the study in Chromium."""

import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
# What is on the screen and waits for the participant, as one word and its details.
WAITING = """() => {
  const scene = document.querySelector(".scene");
  const usable = (s) => document.querySelector(s + ":enabled");
  if (document.querySelector("#saved")) return ["saved"];
  if (scene && scene.dataset.kind === "observe") return ["watch", +scene.dataset.trial];
  if (usable(".house.cued")) return ["correct"];
  if (usable(".house")) return ["choose", +scene.dataset.trial];
  if (document.querySelector(".jspsych-btn") && !document.querySelector("#age"))
    return usable(".jspsych-btn") ? ["read"] : ["wait"];
  return [document.querySelector("#age") ? "form" : "wait"];
}"""


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium")
    with (
        sync_playwright() as it,
        it.chromium.launch(executable_path=program, args=QUIET) as browser,
    ):
        yield browser


class Server:
    """`relatum serve`, as a user starts it."""

    def __init__(self, folder, name):
        self.folder, self.name, self.port = folder, name, 0

    def start(self):
        command = [sys.executable, "-c", "from relatum.cli import main; main()", "serve", self.name]
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port)],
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


@contextmanager
def stand_in(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"])).decode()


class Robot:
    """`answer(list, trial)` gives the house to submit. It winds its page's clock on."""

    def __init__(self, browser, answer, by="mouse", size=(1280, 720), in_disguise=False):
        viewport = dict(zip(("width", "height"), size, strict=True))
        self.context = browser.new_context(viewport=viewport, has_touch=by == "touch")
        self.context.clock.install()
        if in_disguise:  # as a person, who alone is given the completion address
            self.context.add_init_script("delete Navigator.prototype.webdriver")
        self.answer, self.by = answer, by
        self.answers, self.watched, self.errors, self.requests = {}, [], [], []

    def open(self, address):
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(address)
        return self

    @property
    def state(self):
        return self.page.evaluate("JSON.parse(Object.values(localStorage)[0])")

    def press(self, selector):
        target = self.page.locator(selector).first
        if self.by == "keyboard":
            for _ in range(20):
                if target.evaluate("it => it === document.activeElement"):
                    return self.page.keyboard.press("Enter")
                self.page.keyboard.press("Tab")
            raise AssertionError(f"Tab does not reach {selector}")
        box = target.bounding_box() if "house" in selector or "submit" in selector else None
        if box is None:
            return target.tap() if self.by == "touch" else target.click()
        device = self.page.touchscreen.tap if self.by == "touch" else self.page.mouse.click
        return device(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def work(self, until=None, look=lambda *_: None):
        """To the end, or until that trial is on the screen."""
        for _ in range(3000):
            what, *trial = self.page.evaluate(WAITING)
            look(what, *trial)
            assert not self.errors
            if what == "saved" or trial == [until]:
                return self
            if what == "read":
                self.press(
                    "#jspsych-instructions-next, .jspsych-btn:not(#jspsych-instructions-back)"
                )
            elif what == "form":
                self.page.fill("#age", "31")
                self.page.select_option("select", "non-binary")
                self.press(".jspsych-btn")
            elif what == "choose":
                self.choose(*trial)
            elif what == "correct":
                self.press(".house.cued")
            elif what == "watch" and self.watched[-1:] != trial:
                self.watched += trial
            self.page.clock.run_for(2000 if what in ("watch", "wait") else 40)
        raise AssertionError(f"stuck at: {self.page.inner_text('body')}")

    def choose(self, trial):
        assert trial not in self.answers, "a trial was asked twice"
        stored = self.page.evaluate("localStorage.length")
        house = self.answers[trial] = self.answer(
            self.state["start"]["list"] if stored else 0, trial
        )
        if trial % 5 == 0:  # a change of mind
            self.press(f".house:enabled:not([data-option='{house}'])")
        self.press(f".house[data-option='{house}']")
        self.press("#submit")
