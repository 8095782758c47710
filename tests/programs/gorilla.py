"""Source: support.gorilla.sc, and real exports in emljames/GorillaR and J-Vari/MGT_Swabian."""

from collections import Counter
from datetime import timedelta

from .cohort import DEADLINE, DROPOUT, GROUPS, PEOPLE
from .files import archive, table

RANDOMISER = "randomiser-k3xq"
TASKS = dict(zip(GROUPS, ("task-a7fd", "task-m2zr"), strict=True))
BUILDER_1 = (
    "Spreadsheet,Spreadsheet Name,Spreadsheet Row,Trial Number,Screen Number,Screen Name,Zone Name,"
    "Zone Type,Reaction Time,Reaction Onset,Response Type,Response,Attempt,Correct,Incorrect,"
    "Dishonest,X Coordinate,Y Coordinate,Timed Out,randomise_blocks,randomise_trials,display,"
    "ANSWER,Picture,Block,Button1,Button2,Button3,Button4"
)
BUILDER_2 = (
    "Current Spreadsheet,Trial Number,Display,Screen,Screen ID,Screen Counter,Response Type,"
    "Response,Onset Time,Clock Time,Reaction Time,Absolute Onset Time,Absolute Clock Time,"
    "Absolute Reaction Time,Correct,Response Onset,Response Duration,Proportion,Tag,Component Name,"
    "Object Name,Object Number,Object ID,Spreadsheet: Display,Spreadsheet: image,"
    "Spreadsheet: answer,Spreadsheet: block,Store: score"
)
QUESTIONNAIRE_1 = "Randomise questionnaire elements?,Question Key,Response"
QUESTIONNAIRE_2 = (
    "Page,Page ID,Page Counter,Question,Response Type,Key,Response,Tag,OptionOrder,"
    "Object Name,Object Number,Object ID"
)


def private_id(person):
    return str(9104400 + 37 * person.number)


def _common(builder, node, name, person, index):
    """The columns with which every file begins."""
    now = person.started + timedelta(seconds=index + 60 * node.startswith("task"))
    stamp, date = int(now.timestamp() * 1000), f"{now:%d/%m/%Y %H:%M:%S}"
    when = "Date" if builder == 1 else "Date and Time"
    return {
        "Event Index": index,
        "UTC Timestamp": stamp,
        f"UTC {when}": date,
        "Local Timestamp": stamp,
        "Local Timezone": 0,
        f"Local {when}": date,
        "Experiment ID": 51207,
        "Experiment Version": 4,
        "Tree Node Key": node,
        "Repeat Key": "",
        "Schedule ID": 30551000 + 2 * person.number + node.startswith("task"),
        "Participant Public ID": "" if builder == 1 else person.id,  # empty when blinded
        "Participant Private ID": private_id(person),
        "Participant Starting Group": "",
        "Participant Status": "complete" if person.finished else "live",
        "Participant Completion Code": "",
        "Participant External Session ID": "",
        "Participant Device Type": "computer",
        "Participant Device": "Desktop or Laptop",
        "Participant OS": ("Windows 10", "Mac OS 10.15.7")[person.number % 3 == 0],
        "Participant Browser": "Chrome 133.0.0.0",
        "Participant Monitor Size": "1920x1080",
        "Participant Viewport Size": "1920x945",
        "Checkpoint": "",
        **({} if builder == 1 else {"Room ID": "", "Room JobSpec": 0}),
        "Task Name": name,
        "Task Version": 2,
        RANDOMISER: person.group,
    }


def _download(folder, builder, people, task, questionnaire):
    """A file for each node of the tree. Nobody reached the last."""
    columns, questions = (
        (BUILDER_1, QUESTIONNAIRE_1) if builder == 1 else (BUILDER_2, QUESTIONNAIRE_2)
    )
    nodes = [("questionnaire-d9pe", "Demographics", questions, questionnaire, people)]
    for group, node in TASKS.items():
        nodes.append((node, "Animal homes", columns, task, [p for p in people if p.group == group]))
    nodes.append(("questionnaire-x4nb", "No consent", questions, questionnaire, []))
    files = {}
    for node, name, own, events, reached in nodes:
        rows = [
            _common(builder, node, name, person, index) | row
            for person in reached
            for index, row in enumerate(events(person), 1)
        ]
        header = [*_common(builder, node, name, people[0], 0), *own.split(",")]
        text = "\ufeff" + table(rows, header, lineterminator="\n") + "END OF FILE\n"
        files[f"data_exp_51207-v4_{node}.csv"] = text
    return archive(folder / "data_exp_51207-v4.zip", files)


def _spreadsheet(person):
    """(display, trial number, trial) for each row. Every display counts its own trials."""
    rows = [("instructions", None), *(("practice", t) for t in person.practice)]
    for trials in person.blocks.values():
        rows += [("break", None), *(("trial", t) for t in trials)]
    seen = Counter()
    for display, trial in rows:
        seen[display] += 1
        yield display, seen[display], trial


def _task_1(person, retries=False):
    def zone(number, screen, name, kind, rt, correct=False):
        row = {"Screen Number": number, "Screen Name": screen, "Zone Name": name, "Zone Type": kind}
        score = {"Correct": int(correct), "Incorrect": int(not correct), "Dishonest": 0}
        return row | {"Reaction Time": rt} | score

    def press(t, option, rt, attempt):
        name = f"button{t.buttons.index(option) + 1}"
        row = zone(2, "choice", name, "response_button_text", rt, option == t.target)
        return row | {"Response": option, "Attempt": attempt}

    unscored = {"Correct": 0, "Incorrect": 1, "Dishonest": 0}
    yield {"Trial Number": "BEGIN TASK"} | unscored
    for line, (display, number, t) in enumerate(_spreadsheet(person), 1):
        row = {"Spreadsheet": "Spreadsheet1", "Spreadsheet Name": "Spreadsheet1"}
        row |= {"Spreadsheet Row": line, "Trial Number": number, "display": display}
        if t is None:
            yield row | zone(1, "Screen 1", "advancementZone", "continue_button", 4180.5)
            continue
        row |= {"randomise_trials": t.block or "", "Block": t.block or ""}
        row |= {"ANSWER": t.target, "Picture": f"{t.item}.png"}
        row |= {f"Button{n}": option for n, option in enumerate(t.buttons, 1)}
        yield row | zone(1, "fixation", "Zone1", "fixation", 499.8)
        if t.response is None:
            yield row | zone(2, "choice", "Zone6", "timelimit_screen", DEADLINE) | {"Timed Out": 1}
        else:
            yield row | press(t, t.response, t.rt, 1)
            if retries and not t.correct:
                yield row | press(t, t.target, t.rt + 700, 2)
        yield row | zone(3, "feedback", "Zone2", "timelimit_screen", 1000.3)
    yield {"Trial Number": "END TASK", "Reaction Time": 98411} | unscored


def _questionnaire_1(person):
    answers = {"BEGIN QUESTIONNAIRE": "", "age": person.age, "gender": person.gender}
    answers |= {"gender-quantised": _quantised(person), "END QUESTIONNAIRE": 9120}
    for key, value in answers.items():
        yield {"Randomise questionnaire elements?": "No", "Question Key": key, "Response": value}


def _quantised(person):
    return ["female", "male", "non-binary"].index(person.gender) + 1


def _task_2(person):
    def event(screen, kind, component, rt, response="", correct=True):
        """What is not scored is marked correct."""
        row = {"Screen": f"Screen {screen}", "Screen ID": f"w{screen}hq4c"}
        row |= {"Screen Counter": screen, "Response Type": kind, "Response": response}
        for name in ("Onset Time", "Clock Time", "Reaction Time"):
            time = round(rt - 8.3, 1) if name == "Clock Time" else rt
            row |= {name: time, f"Absolute {name}": time}
        row |= {"Correct": int(correct), "Response Onset": rt, "Response Duration": 0}
        row |= {"Proportion": 0, "Component Name": component, "Object Name": component}
        return row | {"Object Number": 1, "Object ID": f"object-{screen}{len(component)}"}

    sheet, score = {"Current Spreadsheet": "Spreadsheet"}, 0
    yield sheet | {"Response Type": "info", "Response": "BEGIN", "Correct": 0}
    for display, number, t in _spreadsheet(person):
        name = {"trial": "Learning"}.get(display, display.title())
        row = sheet | {"Trial Number": number, "Display": name, "Spreadsheet: Display": name}
        row["Store: score"] = score
        if display == "instructions":  # a plain button, which counts as a response
            yield row | event(1, "response", "Click Response", 7302.4, "continue")
        elif t is None:
            yield row | event(1, "continue", "Click To Continue", 2210.9)
        else:
            row |= {"Spreadsheet: image": f"{t.item}.jpg", "Spreadsheet: answer": t.target}
            row["Spreadsheet: block"] = t.block or "practice"
            yield row | event(1, "continue", "Fixation Timing", 500.2)
            if t.response is None:
                yield row | event(2, "timedOut", "Time Limit", DEADLINE, correct=False)
            else:
                yield row | event(2, "response", "Click Response", t.rt, t.response, t.correct)
            yield row | event(3, "info", "Audio Clip", 14.6, "audio started")
            yield row | event(3, "timedOut", "Time Limit", 1000.1)
            score += t.correct
    if person.finished:
        yield sheet | {"Response Type": "info", "Response": "END", "Correct": 0}


def _questionnaire_2(person):
    yield {"Response Type": "info", "Response": "BEGIN"}
    for number, name, question, key, value in [
        (1, "Age", "How old are you?", "value", person.age),
        (2, "Gender", "What is your gender?", "value", person.gender),
        (2, "Gender", "What is your gender?", "quantised", _quantised(person)),
    ]:
        row = {"Page": "Page 1", "Page ID": "t8vc2e", "Page Counter": 1, "Question": question}
        row |= {"Response Type": "response", "Key": key, "Response": value, "Object Name": name}
        yield row | {"Object Number": number, "Object ID": f"object-{number}"}
    yield {"Response Type": "info", "Response": "END"}


def builder_1(folder):
    """Blinded, with buttons shuffled by the spreadsheet. `Response` is the button's text."""
    return _download(folder, 1, PEOPLE, _task_1, _questionnaire_1)


def builder_1_retries(folder):
    """A wrong answer must be put right, which is a second row with Attempt 2."""
    return _download(folder, 1, PEOPLE, lambda p: _task_1(p, retries=True), _questionnaire_1)


def builder_2(folder):
    return _download(folder, 2, [*PEOPLE, DROPOUT], _task_2, _questionnaire_2)
