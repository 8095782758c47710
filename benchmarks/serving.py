"""`relatum serve` on one core, with 200 simulated people at once behind one address."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from relatum.alignment.browser.protocol import MonsterProtocol
from relatum.alignment.config import AlignmentDataset
from relatum.alignment.experiment.design import CELLS
from relatum.collect.selection import participants
from relatum.data.import_log import ImportLog

PEOPLE, DROPOUTS = 200, 20
TRIAL_SECONDS = 1.0  # five times the pace of the paper's observation trials
ARRIVAL_SECONDS, IDLE_SECONDS = 5.0, 10.0
DATASET = {"collect": {"participants": PEOPLE, "idle_minutes": IDLE_SECONDS / 60}}


class Browser:
    """A bare HTTP client, which leaves the time to the server."""

    def __init__(self, port: int, number: int) -> None:
        self.port, self.run, self.key = port, f"{number:012x}", f"{number:032x}"

    async def connect(self) -> None:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)

    async def ask(self, path: str, body: dict[str, Any] | None = None) -> bytes:
        content = json.dumps(body | {"key": self.key}).encode() if body else b""
        head = f"{'POST' if body else 'GET'} /{path} HTTP/1.1\r\nHost: localhost\r\n"
        self.writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        headers = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        assert headers.startswith(b"http/1.1 200"), headers
        return await self.reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))


async def take_part(
    browser: Browser, protocol: MonsterProtocol, files: list[str], wait: float, trials: int
) -> list[float]:
    """Returns how long each save took."""
    await asyncio.sleep(wait)
    await browser.connect()
    common = {"relatum": 1, "run": browser.run}
    start = {"trial_type": "start", "trial": 0, "study": protocol.id, "protocol": {}, "texts": "0"}
    start |= {"list": 0, "began": 1000 * time.time(), "simulated": True, "recruitment": {}}
    start |= {"age": None, "gender": None, "window": [1280, 720]} | common
    for file in files:
        await browser.ask(file)
    await browser.ask("api/arrive", {"start": start})
    number = json.loads(await browser.ask("api/claim", {"start": start}))["list"]
    plan = protocol.trial_list(number)
    items = [*plan.items.tolist(), protocol.new_home(number)]
    homes, asked = [*plan.homes[plan.items].tolist(), items[-1]], [*plan.is_choice, True]
    taken = []
    for i in range(trials):
        answer = {"response": homes[i] if asked[i] else None, "rt": 1500.5 if asked[i] else None}
        clicks = [{"on": on, "time": 900.5, "by": "mouse"} for on in (homes[i], "submit")]
        shown = {"elapsed": 5000 * i, "item": items[i], "home": homes[i], "others": [0, 1, 2, 3, 4]}
        ended = {"durations": {"feedback": 3000.1}, "focus_losses": 0, "away": 0}
        for kind, fields in (("shown", shown | answer), ("ended", ended)):
            record = common | {"trial_type": kind, "trial": i + 1, "clicks": clicks} | fields
            began = time.perf_counter()
            await browser.ask("api/save", {"records": [record]})
            taken.append(time.perf_counter() - began)
            await asyncio.sleep(max(0, TRIAL_SECONDS / 2 - taken[-1]))
    browser.writer.close()
    return taken


async def everyone(port: int, protocol: MonsterProtocol, files: list[str]) -> list[float]:
    """Some drop out in the first round, and as many come in their place once they have lapsed."""
    rng = np.random.default_rng(0)

    async def arrive(number: int, trials: int) -> list[float]:
        wait = ARRIVAL_SECONDS * rng.random()
        return await take_part(Browser(port, number), protocol, files, wait, trials)

    staying = asyncio.gather(*(arrive(i, protocol.trials) for i in range(DROPOUTS, PEOPLE)))
    dropouts = await asyncio.gather(*(arrive(i, 5) for i in range(DROPOUTS)))
    await asyncio.sleep(IDLE_SECONDS)
    late = await asyncio.gather(*(arrive(PEOPLE + i, protocol.trials) for i in range(DROPOUTS)))
    return [each for own in (*await staying, *dropouts, *late) for each in own]


def a_class_at_once() -> Iterator[str]:
    protocol, cores = (
        AlignmentDataset.model_validate(DATASET).protocol(0),
        sorted(os.sched_getaffinity(0)),
    )
    with tempfile.TemporaryDirectory(dir=Path.home()) as name:  # on a disk, where /tmp may not be
        folder = Path(name)
        (folder / "config.yaml").write_text(json.dumps({"alignment": {"datasets": {"a": DATASET}}}))
        command = [sys.executable, "-c", "from relatum.cli import main; main()", "serve", "a"]
        with subprocess.Popen(
            [*command, "--port", "0"], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                port = next(
                    int(it[1]) for line in server.stdout if (it := re.search(r":(\d+)/", line))
                )
                os.sched_setaffinity(server.pid, cores[:1])
                pictures = sorted(folder.glob("results/alignment/a/experiment/monsters/*"))[:20]
                files = ["", "study.js", "saver.js", "experiment.js", "experiment.css"]
                files += [f"monsters/{path.name}" for path in pictures]
                taken = 1000 * np.array(asyncio.run(everyone(port, protocol, files)))
            finally:
                server.terminate()
        found = participants("a", folder / "collected/a", protocol, ImportLog())
    median, slow = np.percentile(taken, [50, 99])
    yield f"{len(taken):,} saves: median {median:.0f} ms, 99% {slow:.0f}, most {taken.max():.0f}"
    stored = sum(len(each.session.shown) + len(each.session.ended) for each in found)
    cells = Counter(each.start.list % len(CELLS) for each in found if each.status == "finished")
    yield f"{stored:,} records stored; finished by cell: {[cells[i] for i in range(len(CELLS))]}"
