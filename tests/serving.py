"""The server, for tests that need no browser."""

import json

from starlette.testclient import TestClient

from collecting import collecting, start, trials
from relatum.collect import server
from relatum.collect.admission import Admission
from relatum.collect.database import Database, saved_records
from relatum.collect.live import LiveStudy, in_memory

DATASET = collecting(4, completion_url="https://example.org/done", completion_code="C0DE")
PROTOCOL = DATASET.protocol(0)


class Lab:
    """A server in this process, with a clock that a test winds on."""

    def __init__(self, folder, collect=DATASET.collect):
        self.folder, self.collect, self.now = folder, collect, 0
        (folder / "site").mkdir()
        (folder / "site/index.html").write_text("The study")
        self.restart()

    def restart(self):
        self.database = Database(self.folder / "collected/pilot")
        admission = Admission(self.database, PROTOCOL, self.collect, lambda: self.now)
        self.study = LiveStudy("pilot", admission, in_memory(self.folder / "site"))
        self.client = TestClient(server.application(self.study))

    def post(self, path, number, **body):
        return self.client.post(f"/api/{path}", json={"key": f"{number:032x}", **body})

    def join(self, number, count=None, **changes):
        """Returns their first record."""
        first = start(PROTOCOL, number, **changes)
        first["list"] = self.post("claim", number, start=first).json()["list"]
        assert self.post(
            "save", number, records=[first, *trials(PROTOCOL, first, count)]
        ).is_success
        return first

    def stored(self):
        return [json.loads(each) for each in saved_records(self.database.path)]

    def page(self, name="progress"):
        return self.client.get(f"/{name}", params={"token": self.database.token}).text
