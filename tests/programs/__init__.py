"""The simulated cohort, as a researcher would download it from each of five programs.

A shape's writer takes a folder and returns the path to give as `trials`. Its facts are:

program    who wrote the files
ids        {the cohort's id: the id in the export}, for the dropout too if they are in it
aborted    ids, as in the export, of those who did not finish
blocks     the export's names for blocks 1, 2 and 3
ages       whether ages and genders are anywhere in the export
"""

from collections.abc import Callable
from typing import NamedTuple

from . import gorilla, jatos, jspsych, labjs, psychopy
from .cohort import BLOCK_SIZE, BLOCKS, DROPOUT, PEOPLE

_COLUMNS = "participant, group, item, target, response, rt, block, trial, age, gender"


class Shape(NamedTuple):
    writer: Callable
    config: dict
    facts: dict


def _shape(writer, headers, config, id_of=lambda person: person.id, dropout=False, **facts):
    """`headers` lists the export's names for _COLUMNS, with `-` where it has none."""
    pairs = zip(_COLUMNS.split(", "), headers.split(", "), strict=True)
    columns = {name: header for name, header in pairs if header != "-"}
    people = [*PEOPLE, DROPOUT] if dropout else PEOPLE
    usual = {
        "program": writer.__module__.rpartition(".")[2],
        "ids": {person.id: id_of(person) for person in people},
        "aborted": [id_of(DROPOUT)] if dropout else [],
        "blocks": list(BLOCKS),
        "ages": "age" in columns,
    }
    config = {"columns": columns, "between": ["group"], "rt_unit": "ms"} | config
    return Shape(writer, config, usual | facts)


_KEYBOARD = "word, correct_key, response, rt, -, trial_index"
_RESPONSES = {"keep": {"task": ["response"]}, "block_size": BLOCK_SIZE}
_GORILLA_1 = (
    f"Participant Private ID, {gorilla.RANDOMISER}, Picture, ANSWER, Response, Reaction Time, "
    "Block, Trial Number, age, gender"
)
_CHOICE = {"display": ["trial"], "Screen Name": ["choice"]}

SHAPES = {
    "jspsych_datapipe_csv": _shape(
        jspsych.datapipe_csv,
        "subject_id, condition, animal, correct_button, response, rt, block, trial_index, "
        "age, gender",
        {"keep": {"trial_type": ["image-button-response"], "phase": ["learning"]}},
        jspsych.subject_id,
    ),
    "jspsych_keyboard_json": _shape(
        jspsych.keyboard_json,
        f"PROLIFIC_PID, schedule, {_KEYBOARD}, Age, Gender",
        _RESPONSES,
        dropout=True,
    ),
    "jspsych_shuffled_csv": _shape(
        jspsych.shuffled_csv,
        "participant, group, cue, answer, response, rt, round, trial_index, -, -",
        {"keep": {"trial_type": ["html-button-response"]}},
    ),
    "gorilla_builder_1": _shape(
        gorilla.builder_1,
        _GORILLA_1,
        {"keep": _CHOICE},
        gorilla.private_id,
    ),
    "gorilla_builder_1_retries": _shape(
        gorilla.builder_1_retries,
        _GORILLA_1,
        {"keep": _CHOICE},
        gorilla.private_id,
    ),
    "gorilla_builder_2": _shape(
        gorilla.builder_2,
        f"Participant Public ID, {gorilla.RANDOMISER}, Spreadsheet: image, "
        "Spreadsheet: answer, Response, Reaction Time, Spreadsheet: block, Trial Number, "
        "Age, Gender",
        {"keep": {"Display": ["Learning"], "Screen": ["Screen 2"]}},
        dropout=True,
    ),
    "psychopy_desktop": _shape(
        psychopy.desktop,
        "participant, group, stimFile, corrAns, key_resp.keys, key_resp.rt, blocks.thisN, -, "
        "age, gender",
        {"keep": {"trials.thisRepN": [0, 1]}, "rt_unit": "s"},
        psychopy.participant,
        dropout=True,
        blocks=[0, 1, 2],
    ),
    "psychopy_mouse": _shape(
        psychopy.mouse,
        "participant, training, creature, home, mouse.clicked_name, mouse.time, "
        "blocks.thisN, -, -, -",
        {"keep": {"trials.thisRepN": [0, 1]}, "rt_unit": "s"},
        psychopy.participant,
        blocks=[0, 1, 2],
    ),
    "psychopy_pavlovia": _shape(
        psychopy.pavlovia,
        "participant, cond, word, correctKey, resp.keys, resp.rt, blockNum, -, Age, Gender",
        {"keep": {"trials.ran": [1]}, "rt_unit": "s"},
        psychopy.participant,
        dropout=True,
    ),
    "labjs_csv": _shape(
        labjs.download_csv,
        "code, group, animal, home, response, duration, block, -, age, gender",
        {"keep": {"sender": ["Stimulus"], "phase": ["task"]}},
    ),
    "labjs_json": _shape(
        labjs.download_json,
        "url.participant, condition, picture, solution, response, duration, round, -, age, sex",
        {"keep": {"sender": ["Choice"], "phase": ["task"]}},
    ),
    "labjs_jatos": _shape(
        labjs.through_jatos,
        "participant_id, spacing, cue, target, response, duration, blockNr, -, age, gender",
        {"keep": {"sender": ["Response screen"], "phase": ["task"]}},
    ),
    "jatos_text": _shape(
        jatos.plain_text,
        f"workerId, group, {_KEYBOARD}, age, gender",
        _RESPONSES,
        jatos.worker_id,
        dropout=True,
    ),
    "jatos_jrzip": _shape(
        jatos.results_archive,
        f"subject, condition, {_KEYBOARD}, age, gender",
        _RESPONSES,
        dropout=True,
    ),
    "jatos_anonymous_zip": _shape(
        jatos.anonymous_zip,
        f"-, practice_type, {_KEYBOARD}, age, gender",
        _RESPONSES,
        jatos.study_result_id,
        dropout=True,
    ),
}
