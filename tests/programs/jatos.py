"""Source: JATOS/JATOS, ResultStreamer.java. The data are whatever text each component sent."""

from uuid import UUID

from . import jspsych
from .cohort import DROPOUT, PEOPLE
from .files import archive, stringify, write

RELOADER = PEOPLE[4]


def study_result_id(person):
    return str(7300 + person.number)


def worker_id(person):
    return str(4150 + person.number)


def _task(person, **properties):
    return jspsych.records(jspsych.keyboard_events(person), 7, properties)


def _appended(rows):
    """appendResultData after each trial leaves nothing between the objects."""
    return "".join(map(stringify, rows))


def plain_text(folder):
    """A line for each component result: a form's object, then arrays appended back to back."""
    lines = []
    for person in [*PEOPLE[:6], DROPOUT, *PEOPLE[6:]]:
        worker = {"workerId": worker_id(person)}
        lines.append(stringify(worker | {"age": person.age, "gender": person.gender}))
        rows = _task(person, **worker, group=person.group)
        lines.append("".join(stringify(rows[n : n + 26]) for n in range(0, len(rows), 26)))
    name = "jatos_results_data_20250304101500.txt"
    return write(folder, {name: "\n".join(lines) + "\n"}) / name


def _uuid(number):
    return str(UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128, version=4))


def _archive(path, runs, wrapped):
    """`runs` pairs each person with their component results, as (component, state, data)."""
    files, results = {}, []
    for person, components in runs:
        start, listed = int(person.started.timestamp() * 1000), []
        for n, (component, state, data) in enumerate(components):
            number, size = 21000 + len(files), len(data.encode())
            place = f"study_result_{study_result_id(person)}/comp-result_{number}"
            files[f"{place}/data.txt"] = data
            entry = {"id": number, "componentId": component, "componentUuid": _uuid(component)}
            entry |= {"startDate": start + 90000 * n}
            if state != "DATA_RETRIEVED":
                entry |= {"endDate": start + 90000 * (n + 1), "duration": "00:01:30"}
            entry |= {"componentState": state, "path": f"/{place}"}
            entry["data"] = {"size": size, "sizeHumanReadable": f"{size / 1000:.1f} kB"}
            listed.append(entry | {"files": []})
        result = {"id": int(study_result_id(person)), "uuid": _uuid(person.number)}
        result |= {"studyCode": "hT4wq9ZkLmB", "startDate": start}
        end = start + 90000 * len(components)
        if person.finished:
            result |= {"endDate": end, "duration": f"00:0{(end - start) // 60000}:00"}
        result |= {"lastSeenDate": end, "studyState": components[-1][1]}
        result |= {"workerId": int(worker_id(person)), "workerType": "GeneralMultiple"}
        result |= {"batchId": 88, "batchUuid": _uuid(88), "batchTitle": "Default"}
        results.append(result | {"groupId": None, "componentResults": listed})
    study = {"studyId": 61, "studyUuid": _uuid(61), "studyTitle": "Animal homes"}
    studies = [study | {"studyResults": results}]
    files["metadata.json"] = stringify({"data": studies} if wrapped else studies)
    return archive(path, files)


def results_archive(folder):
    """Only the first component knows the id and group. One person reloaded the task."""
    runs = []
    for person in [*PEOPLE, DROPOUT]:
        form = {"consent": True, "subject": person.id, "condition": person.group}
        form |= {"age": str(person.age), "gender": person.gender}
        rows = _task(person)
        components = [(201, "FINISHED", stringify(form))]
        if person is RELOADER:
            components.append((202, "RELOADED", _appended(rows[:11])))
        state = "FINISHED" if person.finished else "DATA_RETRIEVED"
        runs.append((person, [*components, (202, state, _appended(rows))]))
    return _archive(folder / "jatos_results_20250304101500.jrzip", runs, wrapped=True)


def anonymous_zip(folder):
    """The data hold no id at all. The task sent CSV, and only at its end."""
    runs = []
    for person in [*PEOPLE, DROPOUT]:
        survey = {"rt": 6630, "response": {"age": str(person.age), "gender": person.gender}}
        form = stringify(jspsych.records([("survey-html-form", survey, {})], 7, {}))
        task = ("FINISHED", jspsych.to_csv(_task(person, practice_type=person.group)))
        state, data = task if person.finished else ("DATA_RETRIEVED", "")
        runs.append((person, [(201, "FINISHED", form), (202, state, data)]))
    return _archive(folder / "jatos_results_20250304101500.zip", runs, wrapped=False)
