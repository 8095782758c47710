"""From the trial table to the people who can be fitted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.data.columns import features_in
from relatum.data.files import read_inputs
from relatum.data.scoring import Options
from relatum.modelling.person import NO_ANSWER, NewTrial, Person, write_people


def fittable_people(trials: pd.DataFrame, timed: bool = False) -> Iterator[Person]:
    """Those who answered at least one choice between two or more options."""
    table = trials[trials["kind"] != "generalise"]
    options, features = Options(table), table[features_in(table)].to_numpy(float)
    blocks, names = table["block"].fillna(-1).to_numpy(int), table["item"].to_numpy()
    is_choice = (table["kind"] == "choice").to_numpy()
    times = (
        table["rt"].astype(object).where(table["rt"].notna(), None).to_numpy() if timed else None
    )
    for participant, rows in table.groupby("participant").indices.items():
        own = options.of_person(rows)
        targets, choices, feedback = (
            np.where(each[rows] < 0, NO_ANSWER, own.searchsorted(each[rows]))
            for each in (options.target, options.response, options.feedback)
        )
        if len(own) < 2 or (choices == NO_ANSWER).all():
            continue
        items = pd.factorize(names[rows])[0]
        first = np.unique(items, return_index=True)[1]
        offered = [own if i < 0 else options.offers[i] for i in options.offer[rows]]
        fewer = any(len(each) < len(own) for each in offered)
        yield Person(
            participant=participant,
            features=features[rows][first].tolist(),
            options=options.places(own).tolist(),
            answers=targets[first].tolist(),
            items=items.tolist(),
            blocks=blocks[rows].tolist(),
            is_choice=is_choice[rows].tolist(),
            choices=choices.tolist(),
            targets=None if (targets == targets[first][items]).all() else targets.tolist(),
            feedback=None if (feedback == targets).all() else feedback.tolist(),
            offered=[own.searchsorted(each).tolist() for each in offered] if fewer else None,
            rt=None if times is None else times[rows].tolist(),
        )


def new_trials(trials: pd.DataFrame) -> dict[str, list[NewTrial]]:
    """By participant, the generalisation trials that a model can predict. They were answered after
    all learning, among options that the table gives, and which were learnt or have a position."""
    is_new = (trials["kind"] == "generalise").to_numpy()
    if not is_new.any():
        return {}
    options, features = Options(trials), trials[features_in(trials)].to_numpy(float)
    new = np.setdiff1d([options.target[is_new], options.response[is_new]], [-1])
    found: dict[str, list[NewTrial]] = {}
    for participant, rows in trials.groupby("participant").indices.items():
        if is_new[rows].all():
            continue
        learnt = options.of_person(learning := rows[~is_new[rows]])
        for row in rows[rows > learning[-1]]:
            own = options.of_new_trial(row, learnt, new)
            if options.response[row] not in own or np.isnan(features[row]).any():
                continue
            if options.placed:
                places = options.places(own)
            elif np.isin(own, learnt).all():
                places = options.places(learnt)[learnt.searchsorted(own)]
            else:
                continue
            choice = own.tolist().index(options.response[row])
            trial = NewTrial(features[row].tolist(), places.tolist(), choice)
            found.setdefault(participant, []).append(trial)
    return found


def main(job: Job, timed: bool) -> None:
    """Write each fittable participant to a file that is named by their trials."""
    given, about = read_inputs(job)
    if about.unfittable:
        raise InputError(about.unfittable)
    if not about.has_responses:
        write_people(job.outputs[0], [], about)
        return
    people = fittable_people(given["trials"], timed and about.has_times)
    batches = ([person] for person in people)
    write_people(job.outputs[0], batches, about, new_trials(given["trials"]))
