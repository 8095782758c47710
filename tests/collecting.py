"""Records as a participant's browser makes them, for tests that need no browser."""

import io
import zipfile

import numpy as np

from relatum.alignment.config import AlignmentDataset
from relatum.collect.admission import Admission
from relatum.collect.database import Database
from relatum.collect.records import RECORD

SHORT = {"blocks": 2, "observation_rounds": 1, "items": 3}
PILOT = {"collect": {"participants": 8}, "design": SHORT, "models": ["random"]}


def collecting(participants=8, design=SHORT, **collect):
    return AlignmentDataset(collect={"participants": participants, **collect}, design=design)


def collected(folder, people):
    """As if they had taken the data set `pilot` of a project."""
    dataset, database = collecting(), Database(folder / "collected/pilot")
    admission = Admission(database, protocol := dataset.protocol(0), dataset.collect)
    for number in range(people):
        first = start(protocol, number)
        first["list"] = admission.claim(RECORD.validate_python(first), str(number)).list
        admission.save(
            [RECORD.validate_python(each) for each in trials(protocol, first)], str(number)
        )
    database.close()


def start(protocol, number, list_=0, **changes):
    return {
        **{"relatum": 1, "run": f"{number:012x}", "trial": 0, "trial_type": "start"},
        **{"study": protocol.id, "protocol": protocol.values, "texts": "00000001", "list": list_},
        **{"began": 1.7e12 + number, "simulated": False, "recruitment": {}, "window": [1280, 720]},
        **{"age": 20 + number % 50, "gender": "female"},
    } | changes


def trials(protocol, first, count=None):
    """Both records of each trial, with answers that are right about two times in three."""
    plan, rng, records = (
        protocol.trial_list(first["list"]),
        np.random.default_rng(int(first["run"], 16)),
        [],
    )
    for i in range(protocol.trials if count is None else count):
        is_last = i == protocol.trials - 1
        item = protocol.new_home(first["list"]) if is_last else int(plan.items[i])
        home, is_asked = item if is_last else int(plan.homes[item]), is_last or plan.is_choice[i]
        response = home if is_last or rng.random() < 0.5 else int(rng.integers(len(plan.houses)))
        answer = (
            {"response": response, "rt": 1234.5 + i} if is_asked else {"response": None, "rt": None}
        )
        clicks = [{"on": on, "time": 900, "by": "mouse"} for on in (response, "submit") if is_asked]
        times = {"feedback": 3004} if is_asked else {"cue": 1001, "monster": 2999, "gap": 1000}
        common = {"relatum": 1, "run": first["run"], "trial": i + 1}
        shown = {"elapsed": 5000 * i, "item": item, "home": home, "others": [], "clicks": clicks}
        ended = {"durations": times, "clicks": [], "focus_losses": 0, "away": 0}
        records += [
            common | {"trial_type": "shown"} | shown | answer,
            common | {"trial_type": "ended"} | ended,
        ]
    return records


def holding(folder, *words):
    """Each file below, hidden or not, that has any of these in its name or bytes, or packed."""

    def holds(name, content):
        if zipfile.is_zipfile(io.BytesIO(content)):
            archive = zipfile.ZipFile(io.BytesIO(content))
            return any(holds(each, archive.read(each)) for each in archive.namelist())
        return any(it.encode() in name.encode() + content.replace(b"\0", b"") for it in words)

    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [str(it.relative_to(folder)) for it in files if holds(it.name, it.read_bytes())]
