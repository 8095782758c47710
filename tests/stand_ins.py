"""JATOS 3.10 and DataPipe on loopback, as far as a study meets them, and as their sources say."""

import json
import mimetypes
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

JATOS_JS = """
const post = (url, body) => fetch(url, {method: "POST", body: JSON.stringify(body)});
let batch = {data: {}};
Object.assign(jatos, {
  isConnected: () => HAS_WEBSOCKET,
  async onLoad(then) {
    if (HAS_WEBSOCKET) batch = await (await post("batch", {})).json();
    then();
  },
  async appendResultData(data) {
    const {ok, status, statusText} = await post("resultData", data).catch(() => ({}));
    if (!ok) throw `POST to resultData failed: ${[status, statusText].filter(Boolean).join(", ")}`;
  },
  batchSession: {
    getAll: () => structuredClone(batch.data),
    async set(name, value) {
      if (!HAS_WEBSOCKET) throw "No open batch channel";
      const answer = await post("batch", {version: batch.version, name, value});
      batch = await answer.json();
      if (!answer.ok) throw "Batch session update failed";
    },
  },
  endStudyAndRedirect: (address) => location.assign(address),
});"""


@dataclass
class Services:
    """What both hold. Every third save is stored, but its answer is lost on the way."""

    jzip: zipfile.ZipFile | None = None
    has_websocket: bool = True
    refusal: int | str | None = None  # JATOS's status, or DataPipe's error
    runs: list = field(default_factory=list)  # of JATOS
    results: dict = field(default_factory=dict)
    batch: dict = field(default_factory=lambda: {"version": 0, "data": {}})
    files: dict = field(default_factory=dict)  # of DataPipe
    conditions: int = 0
    saves: int = 0

    def loses_answer(self):
        self.saves += 1
        return self.saves % 3 == 0


class Handler(SimpleHTTPRequestHandler):
    """JATOS under /publix, DataPipe under /api, a recruiter at /done, and else a static host."""

    def __init__(self, request, client, server):
        self.held = server.services
        super().__init__(request, client, server, directory=server.folder)

    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        kind = mimetypes.guess_type(urlsplit(self.path).path)[0] or "text/html"
        for name, value in {"Content-Length": len(content), "Content-Type": kind}.items():
            self.send_header(name, value)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        address = urlsplit(self.path)
        match address.path.split("/", 3)[1:]:
            case ["done"]:
                self.answer(200, b"Done")
            case ["publix", code]:
                self.open_link(code, dict(parse_qsl(address.query)))
            case ["publix", run, file]:
                self.answer(200, self.asset(self.held.runs[int(run)], file))
            case _:
                super().do_GET()

    def open_link(self, code, query):
        """Each opening of the General Multiple link is a new worker. A personal link is one."""
        number = len(self.held.runs)
        run = {"studyCode": code, "studyResultId": str(number), "urlQueryParameters": query}
        self.held.runs.append(run | {"workerId": f"w{number}" if code == "general" else code})
        self.answer(303, Location=f"/publix/{number}/start")

    def asset(self, run, file):
        if file == "jatos.js":
            run["component"] = run.get("component", 0) + 1  # a reload makes a new result
            script = JATOS_JS.replace("HAS_WEBSOCKET", json.dumps(self.held.has_websocket))
            return f"var jatos = {json.dumps(run)};{script}".encode()
        jzip = self.held.jzip
        (study,) = (json.loads(jzip.read(it)) for it in jzip.namelist() if it.endswith(".jas"))
        (component,) = study["data"]["componentList"]
        assert (study["version"], component["reloadable"]) == ("3", True)
        assert "<" not in study["data"]["title"] + component["title"]
        file = component["htmlFilePath"] if file == "start" else file
        return jzip.read(f"{study['data']['dirName']}/{file}")

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        match self.path.strip("/").split("/"):
            case ["publix", _, "batch"]:
                self.answer(*self.change_batch(body))
            case ["publix", run, "resultData"]:
                self.answer(self.append(int(run), body))
            case ["api", "condition"]:  # even where it takes no data
                self.held.conditions += 1
                self.answer(200, {"message": "Success", "condition": self.held.conditions - 1})
            case ["api", "data"]:
                self.answer(*self.store(**body))

    def change_batch(self, change):
        batch = self.held.batch
        is_current = change.get("version", batch["version"]) == batch["version"]
        if change and is_current:
            batch["data"][change["name"]] = change["value"]
            batch["version"] += 1
        return 200 if is_current else 409, batch

    def append(self, run, data):
        held = self.held
        if isinstance(held.refusal, int):
            return held.refusal
        name = f"study_result_{run}/comp-result_{held.runs[run]['component']}/data.txt"
        held.results[name] = held.results.get(name, "") + data
        return 502 if held.loses_answer() else 200

    def store(self, experimentID, filename, data):
        held = self.held
        error = held.refusal or (filename in held.files and "FILE_EXISTS")
        if error := error or (experimentID != "abc123" and "EXPERIMENT_NOT_FOUND"):
            return 400, {"error": error, "message": "A sentence in English."}
        held.files[filename] = data
        if held.loses_answer():
            return 504, b""
        return (201, {"message": "Success"}) if held.saves % 2 else (202, {"error": None})


@contextmanager
def hosting(folder):
    """Its `services` may be replaced, to start afresh at the same address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.services = folder, Services()
        server.address = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
