"""Collected records as tables. None has a recruitment id, or a time of day."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.collect.job_settings import ReadSettings
from relatum.collect.protocol import Protocol
from relatum.collect.rows import named_answers, trial_rows, trial_table
from relatum.collect.selection import LEFT_OUT, UNFINISHED, Participant, participants
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.tables import Tables, write_table
from relatum.data.description import write_trials
from relatum.data.import_log import ImportLog
from relatum.data.parsing.numbers import is_number
from relatum.data.problems import Problems
from relatum.data.reading import Reading

LATE = 100  # ms by which a display may miss its time before it is counted


def read_collected(
    name: str, folder: Path, protocol: Protocol, reading: Reading, questions: Sequence[str] = ()
) -> tuple[Tables, ImportLog]:
    """The trials, sessions, displays and clicks of all who count, and what became of the rest."""
    problems = Problems(f"The data in {folder}", reading)
    account, problems.is_growing = problems.account, True
    account.planned = None if reading.block_size else protocol.planned
    everyone = participants(name, folder, protocol, account)
    if not (counted := [each for each in everyone if each.counts]):
        raise InputError(f"Nobody in {folder} has given an answer yet. Try: relatum serve {name}")
    counted.sort(key=lambda it: it.session.participant)
    rows = pd.concat(
        [_trials(each, protocol, reading, questions) for each in counted], ignore_index=True
    )
    axes = "xy"[: protocol.places().shape[1]]
    displays = pd.DataFrame([row for each in counted for row in _displays(each, protocol)])
    tables = {
        "trials": trial_table(rows, str(folder), problems),
        "sessions": pd.DataFrame([_session(each, protocol) for each in everyone]),
        "answers": pd.DataFrame(
            [
                (each.session.participant, inert(question), inert(answer))
                for each in counted
                for question, answer in each.session.answers.items()
            ],
            columns=["participant", "question", "answer"],
        ),
        "displays": displays,
        "clicks": pd.DataFrame(
            [row for each in counted for row in _clicks(each, protocol)],
            columns=["participant", "trial", "stage", "time", "on", *axes, "by"],
        ),
    }
    if counted[0].start.simulated:
        tables |= {
            key: tables[key].assign(simulated=True) for key in ("answers", "displays", "clicks")
        }
    _remark(everyone, displays, account)
    return tables, account


def _trials(
    person: Participant, protocol: Protocol, reading: Reading, questions: Sequence[str]
) -> pd.DataFrame:
    answers = dict.fromkeys(questions, "") | person.session.answers
    start, shown = person.start, [each for _, each in sorted(person.session.shown.items())]
    return trial_rows(protocol, start.list, [each.response for each in shown]).assign(
        participant=person.session.participant,
        age=start.age,
        gender=start.gender,
        rt=np.array([each.rt for each in shown], float),
        **named_answers(answers, reading),
        **({"simulated": True} if start.simulated else {}),
    )


def inert(text: str) -> str:
    """A participant typed it, so no spreadsheet may take it for a formula."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) and not is_number(text) else text


def _displays(person: Participant, protocol: Protocol) -> Iterator[dict[str, object]]:
    for number, shown in sorted(person.session.shown.items()):
        ended = person.session.ended.get(number)
        durations = ended.durations if ended else {}
        intended = protocol.intended(shown)
        errors = [abs(durations[key] - intended[key]) for key in durations.keys() & intended]
        yield {
            "participant": person.session.participant,
            "trial": number,
            "elapsed": shown.elapsed,
            **{key: durations.get(key, np.nan) for key in protocol.displays},
            "timing_error": round(max(errors, default=np.nan), 1),
            "focus_losses": ended.focus_losses if ended else np.nan,
            "away": ended.away if ended else np.nan,
            "interrupted": ended is None,
            "others": " ".join(str(item + 1) for item in shown.others),
        }


def _clicks(person: Participant, protocol: Protocol) -> Iterator[dict[str, object]]:
    session, places = person.session, protocol.places()
    kinds = pd.DataFrame(protocol.columns(person.start.list))["kind"].to_numpy()
    for number, shown in sorted(session.shown.items()):
        later = session.ended[number].clicks if number in session.ended else []
        stages = ("observe",) * 2 if kinds[number - 1] == "observe" else ("choose", "feedback")
        for stage, clicks in zip(stages, (shown.clicks, later), strict=True):
            for click in clicks:
                row = {"participant": session.participant, "trial": number, "stage": stage}
                row |= click.model_dump()
                if isinstance(click.on, int) and click.on < len(places):
                    row |= dict(zip("xy", places[click.on], strict=False), on=protocol.option)
                yield row


def _session(person: Participant, protocol: Protocol) -> dict[str, object]:
    session, start = person.session, person.start
    shown, ended = session.shown.values(), session.ended.values()
    return {
        "participant": session.participant,
        "status": person.status,
        "list": start.list + 1,
        **protocol.cells[start.list % len(protocol.cells)],
        "n_trials": len(shown),
        "minutes": round(max((each.elapsed for each in shown), default=0) / 60_000, 2),
        "n_interrupted": len(session.shown.keys() - session.ended.keys()),
        "focus_losses": sum(each.focus_losses for each in ended),
        "seconds_away": round(sum(each.away for each in ended) / 1000, 1),
        "input": " ".join(sorted({click.by for each in shown for click in each.clicks})),
        "window_width": start.window[0],
        "window_height": start.window[1],
        "texts": start.texts,
        "simulated": start.simulated,
    }


def _remark(everyone: list[Participant], displays: pd.DataFrame, account: ImportLog) -> None:
    def named(chosen: list[Participant]) -> str:
        return f"{len(chosen):,} ({listing((each.session.participant for each in chosen), 4)})"

    for status, reason in LEFT_OUT.items():
        if chosen := [each for each in everyone if each.status == status]:
            account.notes.append(f"Left out because they {reason}: {named(chosen)}.")
    counted = [each for each in everyone if each.counts]
    if unfinished := [each for each in counted if each.status == UNFINISHED]:
        account.notes.append(f"Dropped out, or are still at work: {named(unfinished)}.")
    if doubled := [each for each in counted if each.session.has_conflict]:
        account.notes.append(
            f"Took a trial twice, in two browsers, and the earlier counts: {named(doubled)}."
        )
    if (versions := len({each.start.texts for each in counted})) > 1:
        account.notes.append(
            f"People read {versions} versions of the texts: see `texts` in sessions.csv."
        )
    others = displays[displays["participant"].duplicated(keep="last")]  # than each one's last
    if cut := others["interrupted"].sum():
        account.notes.append(f"Trials whose display or feedback a reload cut short: {cut:,}.")
    if late := (displays["timing_error"] > LATE).sum():
        account.notes.append(
            f"Trials with a display that was over {LATE} ms off its time, as in a hidden tab: "
            f"{late:,} of {displays['timing_error'].count():,}. displays.csv has them."
        )


def main(job: Job, source: ReadSettings) -> None:
    """Write what has been collected so far as tables of trials, sessions and clicks."""
    tables, account = read_collected(
        source.name, Path(source.folder), source.task.protocol, source.reading, source.questions
    )
    write_trials(job.outputs[0].parent, tables.pop("trials"), source.reading, account)
    for name, table in tables.items():
        write_table(job.output(f"{name}.csv"), table)
