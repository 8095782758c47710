"""From trial tables to the lists that networks take, and from their answers to trial tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from relatum.adaptation.design import trial_lists
from relatum.adaptation.design.trial_lists import OPTIONS, ORDER, TREND, WATCH, WHICH
from relatum.adaptation.people.learner import TRIAL, Run
from relatum.adaptation.people.networks import read_runs, write_lists
from relatum.adaptation.people.settings import Cohort, Lists
from relatum.adaptation.stimuli.pairs import RANGES, SHAPES
from relatum.collect.rows import trial_table
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.seeds import stream
from relatum.core.tables import write_table
from relatum.data.description import write_trials
from relatum.data.files import read_inputs
from relatum.data.problems import Problems
from relatum.modelling.simulation.people import simulated_id

WORDS = ["group", "wording", "question", "shape", "target_x", "response_x"]


def people_trials(job: Job) -> pd.DataFrame:
    """The trial table among a job's inputs, if it is one of this task. A user's own may spell our
    words with capitals, and α with a decimal comma."""
    trials = read_inputs(job)[0]["trials"]
    trials[WORDS] = trials[WORDS].astype("str").apply(lambda it: it.str.lower())
    numbers = ["alpha", "phase", "arrangement", *trial_lists.PICTURES]
    trials[numbers] = trials[numbers].apply(
        lambda it: pd.to_numeric(it.astype("str").str.replace(",", "."), errors="coerce")
    )
    check(trials)
    return trials.astype({"phase": int})


def check(trials: pd.DataFrame) -> None:
    """Refuse a table whose trials a network could not take, or whose probes could not be read."""
    question, by_person = trials["question"], trials.groupby("participant")
    opening = trials.groupby(["participant", "phase"])["question"].transform("first")
    shown = trials[question != TREND]
    pairs = pd.MultiIndex.from_frame(trials[["question", "response_x"]].dropna())
    allowed = [(it, option) for it, options in OPTIONS.items() for option in options]
    cells = shown["arrangement"].map("{:.0f}".format).map(sorted).str.join("")
    sound = {
        "`alpha` must be above 0 and at most 1": trials["alpha"].between(0, 1, "right"),
        "`group` must be reversal or control": trials["group"].isin(trial_lists.GROUPS),
        "`wording` must be more or less": trials["wording"].isin(["more", "less"]),
        **{
            f"`{name}` must be the same on all of a person's trials": trials[name]
            == by_person[name].transform("first")
            for name in ("alpha", "group", "wording")
        },
        "`phase` must be 1, and then 2": trials["phase"].isin([1, 2])
        & (trials["phase"] == by_person["phase"].cummax()),
        "each phase must begin with pairs to `watch`, whose `target` is right": opening == WATCH,
        f"`question` must be one of {listing(OPTIONS)}": question.isin(list(OPTIONS)),
        "`response` must be right or reversed for `order`, top or bottom for `which`, and rises "
        "or falls for `trend`": pd.Series(pairs.isin(allowed), trials["response_x"].dropna().index),
        "`target` must be right or reversed": trials["target_x"][question == ORDER].isin(
            OPTIONS[ORDER]
        ),
        f"`shape` must be one of {listing(SHAPES)}": shown["shape"].isin(SHAPES),
        "`arrangement` must have each digit from 1 to 9 once": cells == "123456789",
        "a `number` must be whole": (shown[["number_1", "number_2"]] % 1 == 0).all(axis=1),
        **{
            f"`{name}_{side}` must be from {low:g} to {high:g}": shown[f"{name}_{side}"].between(
                low, high
            )
            for name, (low, high) in RANGES.items()
            for side in (1, 2)
        },
    }
    for rule, holds in sound.items():
        if not holds.all():
            who, trial = trials.loc[holds.idxmin(), ["participant", "trial"]]
            raise InputError(
                f"In the order task {rule}. That fails on {(~holds).sum():,} of the trials, first "
                f"on trial {trial} of {who}."
            )
    feature_of(trials)


def feature_of(trials: pd.DataFrame) -> str:
    """The one feature in which the two pictures of a pair differ."""
    steps = {name: trials[f"{name}_2"] - trials[f"{name}_1"] for name in RANGES}
    if len(found := [name for name, each in steps.items() if each.abs().max() > 0]) != 1:
        raise InputError(
            "In the order task the two pictures of a pair differ in one feature, which is the same "
            f"for everyone. Here they differ in {listing(found) or 'none'}."
        )
    return found[0]


def as_lists(trials: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each participant's trials, as a network takes them."""
    rows, is_shown = np.zeros(len(trials), TRIAL), (trials["question"] != TREND).to_numpy()
    rows["phase"], rows["question"] = trials["phase"], trials["question"]
    rows["is_reversed"] = trials["target_x"] == "reversed"
    pairs, shown = rows["pair"], trials[is_shown]
    for name in RANGES:
        pairs[name][is_shown] = shown[[f"{name}_1", f"{name}_2"]]
    pairs["shape"][is_shown] = shown["shape"].map(SHAPES.index)
    digits = shown[["arrangement"]].to_numpy(int) // 10 ** np.arange(8, -1, -1) % 10
    pairs["arrangement"][is_shown] = digits - 1
    return {str(who): rows[own] for who, own in trials.groupby("participant").indices.items()}


def simulated_lists(lists: Lists) -> pd.DataFrame:
    """The trial table of simulated people, before they have answered."""
    parts = (
        pd.DataFrame(trial_lists.trial_list(lists.design, lists.seed, number)).assign(
            participant=simulated_id(number), simulated=True
        )
        for number in range(lists.count)
    )
    return pd.concat(parts, ignore_index=True)


def answered(
    trials: pd.DataFrame, runs: Mapping[str, Run], guesses: np.ndarray | None = None
) -> pd.DataFrame:
    """The trials with each participant's network answering. Where `guesses` is +1 or -1, that
    takes the place of its answer."""
    signs = np.zeros(len(trials), int)
    for who, own in trials.groupby("participant").indices.items():
        signs[own] = runs[str(who)].answers
    if guesses is not None:
        signs = np.where(guesses, guesses, signs)
    # `top` is the first option, so asking for more turns the sign of ΔZ round.
    signs[(trials["question"] == WHICH) & (trials["wording"] == "more")] *= -1
    first, second = (
        trials["question"].map({it: own[i] for it, own in OPTIONS.items() if it != WATCH})
        for i in (0, 1)
    )
    return trials.assign(response_x=first.where(signs > 0, second).where(signs != 0))


def draw_guesses(count: int, lapse: float, guessers: float, rng: np.random.Generator) -> np.ndarray:
    """For one person's trials: 0 where they attend, and else a random +1 or -1."""
    chance = 1 if rng.random() < guessers else lapse
    return (rng.random(count) < chance) * rng.choice([-1, 1], count)


def own_signs(runs: Mapping[str, Run]) -> pd.DataFrame:
    """Each network's θ and ΔZ at the end of the two phases."""
    rows = [(who, *run.theta, *run.delta_z) for who, run in runs.items()]
    return pd.DataFrame(
        rows, columns=["participant", "theta_1", "theta_2", "delta_z_1", "delta_z_2"]
    )


def list_people(job: Job) -> None:
    """Write the lists that a data set's people took."""
    write_lists(job.outputs[0], as_lists(people_trials(job)))


def list_simulated(job: Job, lists: Lists) -> None:
    """Write the lists that simulated people are to take."""
    write_lists(job.outputs[0], as_lists(simulated_lists(lists)))


def assemble_cohort(job: Job, cohort: Cohort) -> None:
    """Write the trial table of networks that stand in for people, with their true signs."""
    lists, keys, runs = cohort.lists, cohort.keys, read_runs(job)
    guesses = np.stack(
        [
            draw_guesses(
                lists.design.trials, keys.lapse, keys.guessers, stream(lists.seed, "lapses", it)
            )
            for it in range(lists.count)
        ]
    )
    problems = Problems("The simulated trials", cohort.reading)
    rows = answered(simulated_lists(lists), runs, guesses.ravel())
    trials = trial_table(rows, "simulated", problems)
    write_trials(job.outputs[0].parent, trials, cohort.reading, problems.account)
    generator = np.where(guesses.all(axis=1), "guessing", "the paper's network")
    truths = own_signs(runs).assign(generator=generator, simulated=True)
    write_table(job.output("generating_parameters.csv"), truths)
