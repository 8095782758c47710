"""Source: FelixHenninger/lab.js, library/src (core.js, data/) and the builder's JATOS export."""

from datetime import timedelta

from .cohort import DEADLINE, PEOPLE
from .files import headers, javascript, stringify, table, write

FIRST = ("id", "participant", "participant_id", "sender", "sender_type", "sender_id", "timestamp")
META = {"labjs_version": "20.2.4", "language": "en-GB", "screen_width": 1920, "screen_height": 1080}


def records(person, names, form, study=None, url=None):
    """A row for each component as it ends, with the parameters of all that enclose it.

    `names` are the experimenter's for the choice screen, item, answer and block.
    """
    screen, item, answer, block_name = names
    rows, clock = [], 310.0

    def end(sender, kind, path, ended_on, duration, data):
        nonlocal clock
        if not kind.startswith("flow"):
            clock += duration
        row = {"sender": sender, "sender_type": kind, "sender_id": path, **data, **(study or {})}
        row |= {"ended_on": ended_on, "duration": duration}
        row |= {f"time_{name}": clock - duration for name in ("run", "render", "show")}
        row |= {"time_end": clock, "time_commit": clock + 0.5}
        now = person.started + timedelta(milliseconds=clock)
        stamp = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        rows.append(row | {"timestamp": stamp, "time_switch": clock + 16.5})

    end("Welcome", "html.Screen", "0", "response", 5230.5, {"response": "continue"})
    rows[0] = {"url": url or {}, "meta": META} | rows[0]
    end("About you", "html.Form", "1", "form submission", 9114.5, form)
    for block, trials in {0: person.practice, **person.blocks}.items():
        loop, began = f"3_{block - 1}" if block else "2", clock
        outer = {"phase": "task", block_name: block} if block else {"phase": "practice"}
        for n, t in enumerate(trials):
            data, start = outer | {item: t.item, answer: t.target}, clock
            end("Fixation", "canvas.Screen", f"{loop}_{n}_0", "timeout", 500.0, data)
            if t.response:  # correctResponse and correct are set only by a response
                scored = {"response": t.response, "correctResponse": t.target, "correct": t.correct}
                end(screen, "html.Screen", f"{loop}_{n}_1", "response", t.rt, scored | data)
            else:
                end(screen, "html.Screen", f"{loop}_{n}_1", "timeout", DEADLINE, data)
            warning = ("skipped", 0) if t.response else ("timeout", 1000.0)
            end("Too slow", "html.Screen", f"{loop}_{n}_2", *warning, data)
            end("Feedback", "html.Screen", f"{loop}_{n}_3", "timeout", 1000.0, data)
            end("Trial", "flow.Sequence", f"{loop}_{n}", "completion", clock - start, data)
        end("Trials", "flow.Loop", loop, "completion", clock - began, outer)
    end("Blocks", "flow.Loop", "3", "completion", clock - 20000, {})
    end("root", "flow.Sequence", None, "completion", clock - 310, {})
    del rows[-1]["sender_id"]
    return rows


def _name(person, extension):
    return f"animal-homes--{person.started:%Y-%m-%d--%H_%M_%S}.{extension}"


def download_csv(folder):
    """The id and the group are typed into the form, so they stand on that row alone."""
    files = {}
    for person in PEOPLE:
        form = {"code": person.id, "group": person.group, "age": str(person.age)}
        form["gender"] = person.gender
        rows = records(person, ("Stimulus", "animal", "home", "block"), form)
        first = [name for name in (*FIRST, "meta") if name in headers(rows)]
        columns = first + sorted(set(headers(rows)) - set(first))
        files[_name(person, "csv")] = table(rows, columns, javascript).removesuffix("\r\n")
    return write(folder / "data", files)


def download_json(folder):
    """The id comes from the link, so it is inside the first row's `url`."""
    files = {}
    for person in PEOPLE:
        form = {"age": str(person.age), "sex": person.gender}
        names = ("Choice", "picture", "solution", "round")
        rows = records(person, names, form, {"condition": person.group}, {"participant": person.id})
        files[_name(person, "json")] = stringify(rows)
    return write(folder / "data", files)


def through_jatos(folder):
    """A line for each person, which is the array of all their rows."""
    lines = []
    for person in PEOPLE:
        form = {"participant_id": person.id, "age": str(person.age), "gender": person.gender}
        names = ("Response screen", "cue", "target", "blockNr")
        lines.append(stringify(records(person, names, form, {"spacing": person.group})) + "\n")
    name = "jatos_results_data_20250304101500.txt"
    return write(folder, {name: "".join(lines)}) / name
