"""A simulated cohort's trial table, from its trial lists and its members' answers."""

import numpy as np
import pandas as pd

from relatum.alignment.data.person import NO_ANSWER
from relatum.alignment.experiment.design import Design, trial_list
from relatum.alignment.simulation.people import simulated_id
from relatum.alignment.simulation.records import Member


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
