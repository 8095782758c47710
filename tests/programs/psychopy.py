"""Source: PsychoPy 2024.2.4 (data/, Builder's components) and PsychoJS (ExperimentHandler.js)."""

import gzip
import pickle
from statistics import fmean, pstdev

from .cohort import ANSWERS, BLOCK_SIZE, DEADLINE, DROPOUT, KEYS, OPTIONS, PEOPLE
from .files import archive, headers, table, write

BOM = "\ufeff"
COUNTERS = ("thisRepN", "thisTrialN", "thisN", "thisIndex")
LOG = "0.0213 \tEXP \tCreated window1\n4.3112 \tDATA \tKeypress: space\n"
FALSE_START = "004_homes_2025-03-03_11h26.41.902.csv"
NEVER_BEGUN = "PARTICIPANT_homes_2025-03-03_08h12.55.031.csv"


def participant(person):
    return f"{person.number:03}"


def _date(person):
    return f"{person.started:%Y-%m-%d_%Hh%M.%S}.417"


def _stem(person):
    return f"{participant(person)}_homes_{_date(person)}"


def _info(person, version, **fields):
    """The opening dialog's fields, which every finished row repeats."""
    info = {"participant": participant(person), "session": "001", **fields, "date": _date(person)}
    return info | {"expName": "homes", "psychopyVersion": version}


def _loop(name, n, index, size):
    values = (n // size, n % size, n, index)
    return {f"{name}.{counter}": v for counter, v in zip(COUNTERS, values, strict=True)}


def _entries(person, respond, practice=()):
    """A row for each pass of each loop, so the loop of blocks adds one after each block."""
    clock = 4.3112
    welcome = {"thisRow.t": 0.0213, "welcome.started": 0.0213, "welcome.stopped": clock}
    yield welcome | {"start_key.keys": "space", "start_key.rt": 4.2899}
    for block, trials in {0: practice, **person.blocks}.items():
        outer = _loop("blocks", block - 1, 0, 1) if block else {}
        for n, t in enumerate(trials):
            row = {"thisRow.t": clock, "trial.started": clock} | respond(t)
            clock = round(clock + 0.5 + (t.rt or DEADLINE) / 1000, 4)
            row |= {"trial.stopped": clock, "feedback.started": clock}
            clock = round(clock + 1, 4)
            inner = _loop("trials" if block else "practice", n, list(ANSWERS).index(t.item), 4)
            yield row | {"feedback.stopped": clock} | outer | inner
        if block and len(trials) == BLOCK_SIZE:
            rest = {"thisRow.t": clock, "rest.started": clock}
            yield rest | {"rest_key.keys": "space", "rest_key.rt": 2.1034} | outer
            clock = round(clock + 2.1034, 4)


def _wide(rows, parameters, info, orphan=None):
    """Conditions, loop counters, data, dialog. Every line ends in a comma."""
    rows = [row | info for row in rows] + ([orphan] if orphan else [])
    counters = [name for name in headers(rows) if name.partition(".")[2] in COUNTERS]
    data = [name for name in headers(rows) if name not in info]
    columns = dict.fromkeys([*parameters, *counters, "thisRow.t", "notes", *data, *info, ""])
    return BOM + table(rows, list(columns))


def _summary(person):
    """The loop's own file: a row for each condition, appended each time that the loop ends."""
    lines = []
    for trials in person.blocks.values():
        if len(trials) < BLOCK_SIZE:
            break
        lines.append(
            "stimFile,corrAns,n,key_resp.corr_mean,key_resp.corr_raw,,key_resp.corr_std,"
            "key_resp.keys_raw,,key_resp.rt_mean,key_resp.rt_raw,,key_resp.rt_std,order,"
        )
        for item, target in ANSWERS.items():
            order = [n for n, t in enumerate(trials) if t.item == item]
            right = [float(trials[n].correct) for n in order]
            keys = [repr(KEYS.get(trials[n].response)) for n in order]
            times = [trials[n].rt and trials[n].rt / 1000 for n in order]
            timed = [time for time in times if time]
            cells = [f"images/{item}.png", KEYS[target], 2.0, fmean(right), *right, pstdev(right)]
            cells += [*keys, fmean(timed), *(time or "" for time in times), pstdev(timed), *order]
            lines.append(",".join(map(str, cells)))
        lines += ["", "extraInfo", f"participant,{participant(person)}", "session,001", ""]
    return BOM + "\r\n".join(lines)


def _beside(stem):
    """The pickle is a stand-in: a real one holds PsychoPy's own classes."""
    return {f"{stem}.psydat": pickle.dumps({"name": "homes"}, 4), f"{stem}.log": LOG}


def desktop(folder):
    """Keys, with practice in the same routine. One run was escaped, and one begun again."""

    def respond(t):
        row = {"stimFile": f"images/{t.item}.png", "corrAns": KEYS[t.target]}
        row |= {"key_resp.keys": KEYS.get(t.response), "key_resp.corr": int(t.correct)}
        return row | ({"key_resp.rt": t.rt / 1000, "key_resp.duration": None} if t.rt else {})

    files = {}
    for person in [*PEOPLE, DROPOUT]:
        stem = _stem(person)
        info = _info(person, "2023.2.3", group=person.group, age=person.age, gender=person.gender)
        info |= {"frameRate": 59.9514, "expStart": f"{person.started:%Y-%m-%d %Hh%M}.09.1 +0000"}
        rows = list(_entries(person, respond, person.practice))
        # Escape saves the row in progress, which lacks the dialog's fields.
        orphan = None if person.finished else {"thisRow.t": 48.1207, "trial.started": 48.1207}
        files[f"{stem}.csv"] = _wide(rows, ["stimFile", "corrAns"], info, orphan)
        files |= {f"{stem}trials.csv": _summary(person), **_beside(stem)}
        if person.number == 4:
            stem = FALSE_START.removesuffix(".csv")
            orphan = {"thisRow.t": 0.0213, "welcome.started": 0.0213}
            files |= {FALSE_START: _wide([], [], info, orphan), **_beside(stem)}
    return write(folder / "data", files)


def mouse(folder):
    """Clicks are lists, of which the last counts. Version 2024.2 writes each response twice."""

    def respond(t):
        clicks = [(t.response, t.rt / 1000)] if t.response else []
        if clicks and t.rt % 5 == 0:  # a change of mind
            clicks.insert(0, (OPTIONS[OPTIONS.index(t.response) - 1], t.rt / 2000))
        data = {"x": [OPTIONS.index(name) / 4 - 0.375 for name, _ in clicks]}
        same = {"y": -0.3, "leftButton": 1, "midButton": 0, "rightButton": 0}
        data |= {key: [value] * len(clicks) for key, value in same.items()}
        data |= {"time": [time for _, time in clicks], "clicked_name": [n for n, _ in clicks]}
        row = {"creature": t.item, "home": t.target}
        return row | {f"{p}mouse.{k}": v for p in ("", "trials.") for k, v in data.items()}

    files = {}
    for person in PEOPLE:
        rows = list(_entries(person, respond))
        for row in rows:
            loop = "trials" if "trials.thisN" in row else "blocks"
            row |= {name: row[f"{loop}.{name}"] for name in COUNTERS[:3] if "blocks.thisN" in row}
        clicks = [name for name in headers(rows) if name.startswith("mouse.")]
        first = ["thisN", "thisTrialN", "thisRepN", "creature", "home", *clicks]
        info = _info(person, "2024.2.4", training=person.group) | {"frameRate": 60.0}
        files |= {f"{_stem(person)}.csv": _wide(rows, first, info), **_beside(_stem(person))}
    return write(folder / "data", files)


def pavlovia(folder):
    """Columns in order of appearance, no `None`, and a separate routine for practice."""

    def respond(t):
        name = "resp" if t.block else "prac_resp"
        row = {f"{name}.keys": KEYS.get(t.response, ""), f"{name}.corr": int(t.correct)}
        row |= {f"{name}.rt": t.rt / 1000, f"{name}.duration": ""} if t.rt else {}
        return row | {"word": t.item, "correctKey": KEYS[t.target], "blockNum": t.block or ""}

    files = {}
    for person in [*PEOPLE, DROPOUT]:
        info = _info(person, "2024.1.5", cond=person.group, Age=person.age, Gender=person.gender)
        info |= {"OS": "Win32", "frameRate": 59.88023952095808}
        rows = [row | info for row in _entries(person, respond, person.practice)]
        for row in rows:
            del row["thisRow.t"]
            loops = [name.removesuffix(".thisN") for name in row if name.endswith(".thisN")]
            row |= {f"{loop}.ran": 1 for loop in loops}
        files[f"data/{_stem(person)}.csv"] = BOM + table(rows, lineterminator="\n")
        files[f"data/{_stem(person)}.log.gz"] = gzip.compress(LOG.encode(), mtime=0)
    return archive(folder / "homes.zip", files | {f"data/{NEVER_BEGUN}": ""})
