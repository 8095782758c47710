"""A simulated cohort's trial table, from its trial lists and its members' answers."""

import numpy as np
import pandas as pd

from relatum.alignment.experiment.design import Design, trial_list
from relatum.core.job import Job
from relatum.core.tables import write_table
from relatum.data.description import write_trials
from relatum.data.import_log import ImportLog
from relatum.modelling.person import NO_ANSWER
from relatum.modelling.simulation.people import simulated_id
from relatum.modelling.simulation.records import MEMBERS, Member
from relatum.modelling.simulation.settings import Assembly


def cohort_trials(members: list[Member], design: Design, seed: int) -> pd.DataFrame:
    parts = []
    for member in members:
        trials = trial_list(design, seed, member.number)
        choices = np.array(member.choices)
        responses = np.where((choices != NO_ANSWER)[:, None], trials.houses[choices], np.nan)
        x, y = np.vstack([responses, trials.new_houses[int(not member.generalised)]]).T
        who = {"participant": simulated_id(member.number)}
        parts.append(pd.DataFrame(who | trials.columns() | {"response_x": x, "response_y": y}))
    return pd.concat(parts, ignore_index=True).astype({"block": "Int64"}).assign(simulated=True)


def generating_parameters(members: list[Member]) -> pd.DataFrame:
    return pd.DataFrame(
        {"participant": simulated_id(each.number), "generator": each.generator}
        | {"simulated": True}
        | each.parameters
        for each in members
    )


def main(job: Job, settings: Assembly) -> None:
    """Join a cohort's simulated members into the trial table."""
    members = [each for path in job.inputs if path.suffix == ".json" for each in MEMBERS.read(path)]
    members.sort(key=lambda member: member.number)
    trials = cohort_trials(members, settings.design, settings.seed)
    write_trials(job.outputs[0].parent, trials, settings.reading, ImportLog())
    write_table(job.output("generating_parameters.csv"), generating_parameters(members))
