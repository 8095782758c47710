"""A task's trial table before anyone has taken it, for simulated people and for `check`."""

import pandas as pd

from relatum.choice.config import Planning
from relatum.collect.rows import named_answers, trial_rows, trial_table
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.data.description import write_trials
from relatum.data.import_log import ImportLog
from relatum.data.problems import Problems

LISTS = 128  # that simulated people take, whatever the number of `participants`


def planned_trials(plan: Planning, lists: int = LISTS) -> tuple[pd.DataFrame, ImportLog]:
    """The first lists, with guesses for the answers and for what people say of themselves."""
    protocol, parts = plan.protocol, []
    problems = Problems(f"The task in {protocol.keys.task}", plan.reading)
    problems.account.planned = None if plan.reading.block_size else protocol.planned
    for number in range(-(-lists // protocol.full_turn) * protocol.full_turn):
        rng = stream(protocol.seed, "planned trials", number)
        offered = (options for _, _, options, _ in protocol.packed(number))
        guesses = [int(rng.choice(it)) if it else None for it in offered]
        said = {name: it[rng.integers(len(it))] for name, it in plan.answers.items()}
        own = {"participant": f"list{number + 1:03}", "age": said["age"], "gender": said["gender"]}
        own |= named_answers(said, plan.reading)
        parts.append(trial_rows(protocol, number, guesses).assign(simulated=True, **own))
    problems.is_growing = True
    return trial_table(pd.concat(parts), protocol.keys.task, problems), problems.account


def main(job: Job, plan: Planning) -> None:
    """Write the trial sequences that simulated people take."""
    trials, account = planned_trials(plan)
    write_trials(job.outputs[0].parent, trials, plan.reading, account)
