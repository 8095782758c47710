"""From the trial table to the people who can be fitted."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.records import Json
from relatum.core.schema import as_list
from relatum.data.cells import folded, plain_number
from relatum.data.columns import OUTCOMES, features_in
from relatum.data.files import read_inputs
from relatum.data.info import DatasetInfo
from relatum.data.parsing.numbers import is_number
from relatum.data.scoring import Options
from relatum.modelling.person import LACKING, NO_ANSWER, Listing, NewTrial, Person, write_people


class LearningTrials:
    """The rows of a trial table that models learn from, with their options by number."""

    def __init__(self, trials: pd.DataFrame) -> None:
        self.table = table = trials[trials["kind"] != "generalise"]
        self.options, self.is_choice = Options(table), (table["kind"] == "choice").to_numpy()
        self.rows = table.groupby("participant").indices
        self.rewards = table["reward"].to_numpy(float) if "reward" in table else None
        self.outcomes, self.stakes = self._outcomes() if "reward" in table else (None, None)
        ends = table["reward"].agg(["min", "max"]).tolist() if "reward" in table else [0, 1]
        self.reward_range = ends if ends != [0, 1] and ends[0] < ends[1] else None
        self._seen = {tuple(self.options.of_person(rows)) for rows in self.rows.values()}

    def options_of(self, rows: np.ndarray) -> np.ndarray:
        """One person's options. Where no right answers show what those were, she had the same as
        the others who chose any of hers."""
        own, options = self.options.of_person(rows), self.options
        is_open = (options.target[rows] < 0) | (self.rewards is not None)
        if (options.feedback[rows] >= 0).any() or not (is_open & (options.offer[rows] < 0)).any():
            return own
        return np.unique([it for each in self._seen if {*each} & {*own} for it in each])

    def _outcomes(self) -> tuple[np.ndarray | None, list[float] | None]:
        """By row and option its reward, or its chance of the second of the two stakes. There are
        none unless every rewarded choice has them."""
        table, options, rewards = self.table, self.options, self.table["reward"].to_numpy(float)
        answered, stakes = options.response >= 0, None
        paid = answered & ~np.isnan(rewards)
        if name := next((each for each in OUTCOMES if each in table), None):
            codes, cells = pd.factorize(table[name].mask(table[name] == ""))
            keys = [(str(each[0]), plain_number(str(each[0]))) for each in options.all]
            given = map(json.loads, (*cells, "{}"))
            by_cell = [[it.get(key, it.get(plain)) for key, plain in keys] for it in given]
            found = np.array(by_cell, float)[codes]
            if name == "reward_probabilities":
                stakes = [float(np.nanmin(rewards)), float(np.nanmax(rewards))]
        else:
            is_right = options.response == options.target
            wrong, right = (np.unique(rewards[paid & each]) for each in (~is_right, is_right))
            if len(wrong) != 1 or len(right) != 1 or wrong[0] == right[0]:
                return None, None
            found = np.where(options.target[:, None] == np.arange(len(options.all)), right, wrong)
            found[options.target < 0] = np.nan
        if np.isnan(found[paid]).all(1).any():
            return None, None
        # A test trial pays nothing. A missed one would have paid if others of its block did.
        blocks = [table["participant"], table["block"].fillna(-1)]
        block_pays = pd.Series(paid, table.index).groupby(blocks).transform("any").to_numpy()
        found[~np.where(answered, paid, block_pays)] = np.nan
        return found, stakes

    def lacks(self, about: DatasetInfo) -> list[str]:
        """Those of `LACKING` that these trials lack."""
        has = {
            "features": about.has_features,
            "positions": about.has_positions,
            "feedback": (self.options.feedback >= 0).any(),
            "rewards": about.has_rewards,
            "targets": about.has_targets,
            "answers": (self.options.target >= 0).all(),
            "choices": self.is_choice.all(),
            "outcomes": not about.has_rewards or self.outcomes is not None,
        }
        return [name for name, is_present in has.items() if not is_present]

    def people(self, about: DatasetInfo, listing: Listing) -> Iterator[Person]:
        """Those who can be fitted, with the factors and the columns that their models read."""
        reads_factors = any("factors" in view for view in listing.views)
        named = [*about.factors, *about.within, *about.covariates] if reads_factors else []
        factors = {about.name(each): _values(self.table[each]) for each in named}
        columns = {name: _values(self.table[each]) for name, each in listing.columns.items()}
        for person in self.fittable():
            rows = self.rows[person.participant]
            own = ({name: it[rows].tolist() for name, it in d.items()} for d in (factors, columns))
            order = self._order(self.options_of(rows), listing.options)
            yield replace(
                person, factors=next(own) or None, columns=next(own) or None, option_order=order
            )

    def _order(self, own: np.ndarray, listed: list[Json]) -> list[int] | None:
        """A person's options as the config lists them. Numbers go by their value otherwise."""
        keys = [[folded(str(it)) for it in self.options.all[number]] for number in own]
        wanted = [[folded(str(it)) for it in as_list(each)] for each in listed]
        if all(key in wanted for key in keys):
            order = np.argsort([wanted.index(key) for key in keys])
        elif not self.options.placed and all(is_number(key[0]) for key in keys):
            order = np.argsort([float(key[0]) for key in keys])
        else:
            return None
        return order.tolist() if (np.diff(order) < 0).any() else None

    def fittable(self) -> Iterator[Person]:
        """Each of them with all but the factors and further columns."""
        table, options = self.table, self.options
        features = table[features_in(table)].to_numpy(float)
        whole_range = np.array([features.min(0), features.max(0)])
        blocks = table["block"].fillna(-1).to_numpy(int)
        resets = table["reset"].to_numpy(int) if "reset" in table else np.zeros(len(table), int)
        names = table["item"].fillna("")
        keys = [names, resets] if (names != "").any() else [names]
        numbers = table.groupby(keys).ngroup().to_numpy()
        times = table["rt"].to_numpy(float) if "rt" in table else None
        for participant, rows in self.rows.items():
            own = self.options_of(rows)
            targets, choices, feedback = (
                np.where(each[rows] < 0, NO_ANSWER, own.searchsorted(each[rows]))
                for each in (options.target, options.response, options.feedback)
            )
            if len(own) < 2 or (choices == NO_ANSWER).all():
                continue
            items = pd.factorize(numbers[rows])[0]
            first = np.unique(items, return_index=True)[1]
            shown = features[rows][first]
            spans_all = np.array_equal([shown.min(0), shown.max(0)], whole_range)
            offered = [own if i < 0 else options.offers[i] for i in options.offer[rows]]
            fewer = any(len(each) < len(own) for each in offered)
            yield Person(
                participant=participant,
                features=shown.tolist(),
                options=options.places(own).tolist(),
                answers=targets[first].tolist(),
                items=items.tolist(),
                blocks=blocks[rows].tolist(),
                is_choice=self.is_choice[rows].tolist(),
                choices=choices.tolist(),
                targets=None if (targets == targets[first][items]).all() else targets.tolist(),
                feedback=None if (feedback == targets).all() else feedback.tolist(),
                offered=[own.searchsorted(each).tolist() for each in offered] if fewer else None,
                resets=(np.flatnonzero(np.diff(resets[rows])) + 1).tolist() or None,
                feature_range=None if spans_all else whole_range.tolist(),
                rt=_listed(times, rows),
                rewards=_listed(self.rewards, rows),
                outcomes=_listed(self.outcomes, np.ix_(rows, own)),
                stakes=self.stakes,
                reward_range=self.reward_range,
            )


def _listed(numbers: np.ndarray | None, part: Json) -> Json:
    """A part of an array as lists, with None for NaN."""
    if numbers is None:
        return None
    own = numbers[part].astype(object)
    own[np.isnan(numbers[part])] = None
    return own.tolist()


def _values(column: pd.Series) -> np.ndarray:
    """Numbers if every value is one, with None where there is none, and otherwise text."""
    given = column.mask(column == "")
    numbers = pd.to_numeric(given, errors="coerce").astype(float)
    if numbers.count() < given.count():
        return given.fillna("").to_numpy(object)
    return numbers.astype(object).where(numbers.notna(), None).to_numpy()


def refuse_unsuited(named: dict[str, list[str]], lacks: list[str]) -> None:
    """A model that the config names is never fitted to data that it cannot learn from."""
    for model, needs in named.items():
        if "feedback" in needs and "feedback" in lacks:
            raise InputError(
                f"The model `{model}` learns from the right answer, but in these data "
                f"{LACKING['feedback']}. Take it out of the config. If the answer was shown, name "
                "its column, as `columns: {feedback: HEADER}`."
            )
        if "rewards" in needs and "rewards" in lacks:
            raise InputError(
                f"The model `{model}` learns from rewards, but in these data {LACKING['rewards']}. "
                "Take it out of the config, or name their column, as `columns: {reward: HEADER}`."
            )


def read_people(
    trials: pd.DataFrame, about: DatasetInfo, listing: Listing
) -> tuple[Iterator[Person], list[str]]:
    """Everyone who can be fitted, and what the data lack. Refuses data that do not suit."""
    if about.unfittable:
        raise InputError(about.unfittable)
    if not about.has_responses:
        return iter(()), ["features", "positions", *([] if about.has_rewards else ["rewards"])]
    learning = LearningTrials(trials)
    refuse_unsuited(listing.named, lacks := learning.lacks(about))
    return learning.people(about, listing), lacks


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


def main(job: Job, listing: Listing) -> None:
    """Write each fittable participant to a file that is named by their trials."""
    given, about = read_inputs(job)
    people, lacks = read_people(given["trials"], about, listing)
    new = new_trials(given["trials"]) if about.has_responses else None
    write_people(job.outputs[0], ([each] for each in people), lacks, listing.views, new)
