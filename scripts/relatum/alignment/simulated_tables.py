"""What is made of people on the paper's design: a cohort's trial table, the tests whose power is
estimated, and the conditions that impostors of finished fits must match."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np
import pandas as pd
from scipy import special

from relatum.alignment.experiment.design import CELLS, Design, trial_list
from relatum.alignment.experiment.settings import Assembly, Reported
from relatum.alignment.simulation import EXPERIMENTS, MEMBERS, Member, Scores, yet_to_answer
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.tables import write_table
from relatum.data.description import write_trials
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.import_log import ImportLog
from relatum.modelling.impostors.conditions import MOST, write_conditions
from relatum.modelling.impostors.records import Condition
from relatum.modelling.person import NO_ANSWER
from relatum.modelling.simulation.cohort import generating_parameters
from relatum.modelling.simulation.people import simulated_id
from relatum.modelling.simulation.power import power_table, power_verdicts
from relatum.modelling.simulation.records import Testing
from relatum.stats.anova import mixed_anova


def cohort_trials(members: list[Member], design: Design, seed: int) -> pd.DataFrame:
    """A simulated cohort's trial table, from its trial lists and its members' answers."""
    parts = []
    for member in members:
        trials = trial_list(design, seed, member.number)
        choices = np.array(member.choices)
        responses = np.where((choices != NO_ANSWER)[:, None], trials.houses[choices], np.nan)
        x, y = np.vstack([responses, trials.new_houses[int(not member.generalised)]]).T
        who = {"participant": simulated_id(member.number)}
        parts.append(pd.DataFrame(who | trials.columns() | {"response_x": x, "response_y": y}))
    return pd.concat(parts, ignore_index=True).astype({"block": "Int64"}).assign(simulated=True)


def assemble_cohort(job: Job, settings: Assembly) -> None:
    """Join a cohort's simulated members into the trial table."""
    members = [each for path in job.inputs if path.suffix == ".json" for each in MEMBERS.read(path)]
    members.sort(key=lambda member: member.number)
    trials = cohort_trials(members, settings.design, settings.seed)
    write_trials(job.outputs[0].parent, trials, settings.reading, ImportLog())
    truths = ((simulated_id(it.number), it.generator, it.parameters) for it in members)
    write_table(job.output("generating_parameters.csv"), generating_parameters(truths))


def p_values(scores: Scores, size: int) -> dict[str, float]:
    """The paper's tests, on the first `size` people. They need only each person's means."""
    cells = pd.DataFrame(
        [CELLS[i % len(CELLS)] for i in range(size)], columns=["alignment", "rotation"]
    )
    means = {"accuracy": scores.accuracy, "distance_error": scores.distance_error}
    found = {
        f"alignment_{name}": mixed_anova(np.array(values[:size])[:, None], cells)["p"][0]
        for name, values in means.items()
    }
    right = np.array(scores.generalised[:size], bool)[cells["alignment"] == "aligned"]
    tail = special.bdtr(min(right.sum(), (~right).sum()), len(right), 0.5)  # the exact test
    return found | {"generalisation_aligned": min(2 * tail, 1)}


def estimate_power(job: Job, settings: Testing) -> None:
    """Test every simulated experiment at each sample size."""
    experiments = ((path.parent.name, it) for path in job.inputs for it in EXPERIMENTS.read(path))
    table = power_table(experiments, p_values, settings.sample_sizes, settings.level)
    write_outputs(job, {"power": table, "verdicts": power_verdicts(table)}, simulated=True)


def of_design(people: pd.DataFrame, settings: Reported) -> Iterator[Condition]:
    """The conditions of finished fits, which hold neither trials nor accuracy."""
    design = settings.design
    for name, own in people.groupby("condition"):
        if name not in ("aligned", "misaligned"):
            raise InputError(
                "Impostors of finished fits take the trials of `design`, so the conditions must be "
                f"aligned and misaligned, not {listing(people['condition'].unique())}."
            )
        if len(accuracy := settings.accuracy.get(name, [])) != design.blocks:
            raise InputError(
                f"`impostors.accuracy.{name}` needs a share for each of the {design.blocks} blocks "
                "of `design`."
            )
        lists = (trial_list(design, settings.seed, number, "impostor") for number in count())
        templates = (yet_to_answer(each, "") for each in lists if each.alignment == name)
        size, blocks = settings.participants or min(len(own), MOST), range(1, design.blocks + 1)
        yield Condition(name, list(blocks), accuracy, None, list(islice(templates, size)))


def describe_cohort(job: Job, settings: Reported) -> None:
    """Write down what the impostors of finished fits must match."""
    given, about = read_inputs(job)
    found = list(of_design(kept_people(given["participants"], about), settings))
    write_conditions(job, found, ["rewards"], about)
