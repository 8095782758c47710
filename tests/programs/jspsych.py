"""Source: jspsych/jsPsych, modules/data/utils.ts (JSON2CSV) and timeline/Trial.ts."""

import csv

from .cohort import DEADLINE, DROPOUT, KEYS, OPTIONS, PEOPLE
from .files import javascript, stringify, table, write

PRELOAD = {"success": True, "timeout": False} | {
    f"failed_{kind}": [] for kind in ("images", "audio", "video")
}
INSTRUCTIONS = {"view_history": [{"page_index": 0, "viewing_time": 6104}], "rt": 6105}
OPENING = [("preload", PRELOAD, {}), ("instructions", INSTRUCTIONS, {})]
CROSS = '<div style="font-size:60px;">+</div>'


def subject_id(person):
    return f"k{person.number * 7919 % 4096:03x}vq{person.number:02}zt"


def screen(html, data, key=None, rt=None):
    return "html-keyboard-response", {"rt": rt, "stimulus": html, "response": key}, data


def records(events, version, properties):
    """jsPsych's rows for events of (plugin, its result, the trial's `data`)."""
    rows, clock = [], 0
    for index, (plugin, result, data) in enumerate(events):
        clock += result.get("rt") or (DEADLINE if "correct" in data else 500)
        own = {key: value for key, value in data.items() if key != "correct"}
        row = own | result if version == 8 else result | own
        row |= {"trial_type": plugin, "trial_index": index}
        if version == 8:
            row |= {"plugin_version": "2.1.0", "time_elapsed": clock}
        else:
            row |= {"time_elapsed": clock, "internal_node_id": f"0.0-{index}.0"}
        rows.append(row | properties | data)  # on_finish adds `correct` last
    return rows


def to_csv(rows):
    return table(rows, cell=javascript, quoting=csv.QUOTE_ALL)


def datapipe_csv(folder):
    """Version 8, buttons by index. Fixation and feedback rows carry the timeline variables."""
    files = {}
    for person in PEOPLE:
        consent = {"rt": 8312, "stimulus": "<p>Do you agree to take part?</p>", "response": 0}
        events = [("html-button-response", consent, {}), *OPENING]
        for block, trials in {0: person.practice, **person.blocks}.items():
            for t in trials:
                data = {"phase": "learning" if block else "practice", "block": block}
                data |= {"animal": t.item, "correct_button": OPTIONS.index(t.target)}
                button = OPTIONS.index(t.response) if t.response else None
                result = {"rt": t.rt, "stimulus": f"img/{t.item}.png", "response": button}
                events += [
                    screen(CROSS, data),
                    ("image-button-response", result, data | {"correct": t.correct}),
                    screen(f"<p>{t.feedback}</p>", data),
                ]
            events.append(screen("<p>Take a break, then press space.</p>", {}, " ", 2840))
        gender = {"rt": 2210, "response": {"gender": person.gender}, "question_order": [0]}
        events += [
            ("survey-text", {"rt": 3977, "response": {"age": str(person.age)}}, {}),
            ("survey-multi-choice", gender, {}),
        ]
        properties = {"subject_id": subject_id(person), "condition": person.group}
        files[f"{subject_id(person)}.csv"] = to_csv(records(events, 8, properties))
    return write(folder / "osfstorage", files)


def keyboard_events(person):
    """One plugin for every screen, and no record of the block."""
    events = list(OPENING)
    for t in person.trials:
        data = {"word": t.item, "correct_key": KEYS[t.target]}
        html = f'\n  <p class="word">{t.item}</p>\n  <p>D, F, J or K?</p>\n'
        choice = {"task": "response", **data, "correct": t.correct}
        events += [
            screen(CROSS, {"task": "fixation"}),
            screen(html, choice, KEYS.get(t.response), t.rt),
            screen(t.feedback, {"task": "feedback", **data}, " ", 640),  # ended by the space bar
        ]
    return events


def keyboard_json(folder):
    """Version 7, a JSON array for each person, saved also when the tab is closed."""
    files = {}
    for person in [*PEOPLE, DROPOUT]:
        form = {"rt": 7420, "response": {"Age": str(person.age), "Gender": person.gender}}
        events = [("survey-html-form", form, {}), *keyboard_events(person)]
        rows = records(events, 7, {"PROLIFIC_PID": person.id, "schedule": person.group})
        files[f"homes_{person.id}.json"] = stringify(rows)
    return write(folder / "data", files | {"homes_undefined.json": "[]"})


def shuffled_csv(folder):
    """Version 8 with save_trial_parameters: `response` is an index into that row's `choices`."""
    files = {}
    for person in PEOPLE:
        events = list(OPENING)
        for t in person.trials:
            button = t.buttons.index(t.response) if t.response else None
            result = {"rt": t.rt, "stimulus": f"<h1>{t.item}</h1>", "response": button}
            result["choices"] = t.buttons
            data = {"round": t.block, "cue": t.item, "answer": t.target, "correct": t.correct}
            events += [("html-button-response", result, data), screen(t.feedback, {})]
        rows = records(events, 8, {"participant": person.id, "group": person.group})
        files[f"{person.id}.csv"] = to_csv(rows)
    return write(folder / "data", files)
