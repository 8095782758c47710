"""One participant's learning trials as a fit needs them, and the files that hold people."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from relatum.core.digests import digest
from relatum.core.records import Json, optional, to_json
from relatum.core.stored import Stored
from relatum.migrations import release_2
from relatum.modelling.interface import Task

NO_ANSWER = -1
LACKING = {  # what a data set may lack, in words
    "features": "the items have no features",
    "positions": "the options have no positions",
    "feedback": "the right answer is never shown",
    "rewards": "there are no rewards",
    "targets": "no choice has a right answer",
    "answers": "some trials have no right answer",
    "choices": "some trials are only watched, and it learns only from its own choices",
    "outcomes": "the data do not say what the other options would have paid",
}
NO_OUTCOMES = (
    "The data do not say what the other options would have paid, so a simulated choice has no "
    "reward. Simulated people, recovery, power, impostors and posterior predictive checks need "
    "that. Name a column for each option, as `columns: {option_rewards: [A, B]}` or "
    "`columns: {reward_probabilities: [A, B]}`."
)
# A view lists those optional parts of a person that a model reads: "rt", "rewards", "outcomes",
# "factors", "option_order" and "column NAME". Its fits are named by the person as that view
# shows them.
View = list[str]


def with_outcomes(view: View, lacks: Collection[str]) -> View:
    """The view for simulating a model's own choices, and for scoring those."""
    return [*view, "outcomes"] if "rewards" in view or "targets" in lacks else view


def unit_scale(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Scale each axis so that the reference spans [0, 1]. A constant axis becomes 0."""
    width = np.ptp(reference, axis=0)
    return (points - reference.min(axis=0)) / np.where(width > 0, width, np.inf)


@dataclass(frozen=True)
class Truth:
    """What a simulated person was made with."""

    generator: str = optional("")
    parameters: dict[str, float] | None = optional(None)
    condition: str = optional("")  # of those whom an impostor passes for


@dataclass(frozen=True)
class Performance:
    """Expected accuracy and distance from the target."""

    block: int
    accuracy: float
    distance: float


@dataclass(frozen=True)
class Person:
    """One learner's trials, in the data's own units. Fits are named by these fields, so a new one
    must be `optional`."""

    participant: str
    features: list[list[float]]  # by item
    options: list[list[float]]
    answers: list[int]  # by item, or NO_ANSWER
    items: list[int]  # by trial, as are the next three
    blocks: list[int]
    is_choice: list[bool]
    choices: list[int]  # an option, or NO_ANSWER
    truth: Truth = field(default_factory=Truth)
    targets: list[int] | None = optional(None)  # by trial, if an item's answer ever changes
    feedback: list[int] | None = optional(None)  # by trial, if it is ever absent or false
    offered: list[list[int]] | None = optional(None)  # by trial, if some have fewer options
    resets: list[int] | None = optional(None)  # the trials after the first that start afresh
    feature_range: list[list[float]] | None = optional(None)  # the data set's, if it is wider
    # The rest are by trial, and are stored only in the views that list them.
    rt: list[float | None] | None = optional(None)
    rewards: list[float | None] | None = optional(None)
    outcomes: list[list[float | None]] | None = optional(None)  # each option's reward
    reward_range: list[float] | None = optional(None)  # the data set's, unless it is 0 to 1
    option_order: list[int] | None = optional(None)  # as the config lists them, unless sorted
    stakes: list[float] | None = optional(None)  # if outcomes are the chance of the second of these
    factors: dict[str, list[Json]] | None = optional(None)
    columns: dict[str, list[Json]] | None = optional(None)

    def in_view(self, view: Collection[str]) -> "Person":
        """The same person, without the optional parts that the view does not list."""
        parts = {"rt", "rewards", "outcomes", "factors", "reward_range", "option_order"}
        hidden: dict[str, Any] = dict.fromkeys(parts - {*view})
        if "outcomes" in hidden:
            hidden["stakes"] = None
        listed = {name: it for name, it in (self.columns or {}).items() if f"column {name}" in view}
        return replace(self, **hidden, columns=listed or None)

    @cached_property
    def right(self) -> np.ndarray:
        """The right option by trial, or NO_ANSWER."""
        return np.array(self.targets or np.array(self.answers)[self.items])

    def scaled(self, features: Json) -> np.ndarray:
        """Features on the scale on which the data set's items span [0, 1]."""
        reference = np.array(self.feature_range or self.features, float)
        return unit_scale(np.array(features, float), reference)

    @cached_property
    def task(self) -> Task:
        """The trials as a model is given them."""
        options, count = np.array(self.options, float), len(self.items)
        arrays = [self.scaled(self.features), unit_scale(options, options)]
        arrays += [np.array(each) for each in (self.answers, self.items, self.is_choice)]
        arrays += map(np.array, (self.feedback or self.right, self.choices, self.blocks))
        arrays += [_column(each or [None] * count) for each in (self.rt, self.rewards)]
        arrays.append(np.isin(np.arange(count), [0, *(self.resets or [])]))
        factors, columns = (
            {name: _column(each) for name, each in (it or {}).items()}
            for it in (self.factors, self.columns)
        )
        for array in (*arrays, *factors.values(), *columns.values()):
            array.flags.writeable = False
        return Task(*arrays, factors=factors, columns=columns)  # type: ignore[misc, arg-type]

    @property
    def can_be_simulated(self) -> bool:
        """Whether other choices would have a reward, if these have one."""
        return not self.rewards or bool(self.outcomes)

    def expected_payoffs(self, power: int = 1) -> np.ndarray:
        """By trial and option, the mean of the reward to this power. NaN where there is none."""
        outcomes = np.array(self.outcomes, float)
        low, high = np.array(self.stakes or [0, 0]) ** power
        return low + (high - low) * outcomes if self.stakes else outcomes**power

    def draw_payoffs(self, rng: np.random.Generator, *runs: int) -> np.ndarray:
        """By trial and option, the reward in one run of the task, or in each of several. NaN where
        there is none."""
        outcomes = np.array(self.outcomes, float)
        outcomes = np.broadcast_to(outcomes, (*runs, *outcomes.shape))
        if self.stakes:
            drawn = np.array(self.stakes, float)[
                (rng.random(outcomes.shape) < outcomes).astype(int)
            ]
            outcomes = np.where(np.isnan(outcomes), np.nan, drawn)
        given = np.where(self.is_choice, np.nan, self.task.rewards)  # with no choice to depend on
        return np.where(np.array(self.is_choice)[:, None], outcomes, given[:, None])

    @cached_property
    def is_offered(self) -> np.ndarray:
        """By trial and option, where `offered` lists them."""
        return np.array([np.isin(range(len(self.options)), each) for each in self.offered or []])

    def among_offered(self, probabilities: np.ndarray) -> np.ndarray:
        """A model rates all options, and a choice is among those on the screen (Luce's rule)."""
        if not self.offered:
            return probabilities
        odds = np.maximum(probabilities, 1e-30) * self.is_offered
        return odds / odds.sum(-1, keepdims=True)

    def performance(self, probabilities: np.ndarray) -> list[Performance]:
        """What these probabilities would score in each block that has right answers."""
        options, task, right = np.array(self.options), self.task, self.right
        apart = np.linalg.norm(options[:, None] - options, axis=2)
        accuracy = probabilities[np.arange(task.n_trials), right]
        distance = (probabilities * apart[right]).sum(1)
        blocks = np.array(self.blocks)
        rows, scored = [], task.is_choice & (right != NO_ANSWER)
        for block in np.unique(blocks[scored]).tolist():
            own = scored & (blocks == block)
            rows.append(Performance(block, accuracy[own].mean(), distance[own].mean()))
        return rows


def _column(values: list[Json]) -> np.ndarray:
    """Numbers with NaN for none, or else text."""
    return np.array(values, str if isinstance(values[0], str) else float)


@dataclass(frozen=True)
class NewTrial:
    """A generalisation trial after all learning, in the data's own units."""

    features: list[float]
    options: list[list[float]]
    choice: int


@dataclass(frozen=True)
class Listing:
    """What a data set's models ask of its people."""

    views: list[View] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the table's, by the name in `COLUMNS`
    options: list[Json] = field(default_factory=list)  # in the config's order
    named: dict[str, list[str]] = field(default_factory=dict)  # by model, what it must not lack


@dataclass(frozen=True)
class Index:
    """The files that hold a cohort's people, by name."""

    people: list[str]
    lacks: list[str]  # of LACKING
    views: dict[str, list[str]] = field(default_factory=dict)  # where they differ from `people`
    new_trials: list[str] | None = optional(None)  # by file of people: that of their new trials
    size: tuple[int, int] | None = optional(None)  # a person's mean trials and items, for costs
    counts: list[int] | None = optional(None)  # of people by file, if a file has several

    def in_view(self, view: View) -> list[str]:
        """The files that hold the same people as this view shows them."""
        return self.views.get(_key(view), self.people)

    @cached_property
    def holders(self) -> dict[str, tuple[str, int]]:
        """By the name of a file in any view: its name in `people`, and how many it holds."""
        found = list(zip(self.people, self.counts or [1] * len(self.people), strict=True))
        views = (self.people, *self.views.values())
        return {name: each for names in views for name, each in zip(names, found, strict=True)}


PEOPLE, NEW_TRIALS = Stored(list[Person]), Stored(list[NewTrial])
INDEX = Stored(Index, [release_2.index_with_views])


def _key(view: View) -> str:
    return "\n".join(sorted(set(view)))


def write_people(
    folder: Path,
    batches: Iterable[list[Person]],
    lacks: list[str],
    views: Iterable[View] = (),
    new_trials: Mapping[str, list[NewTrial]] | None = None,
) -> None:
    """One file for each fitting job, named by its contents, and their index. Each view and the new
    trials get files of their own, so that data are no part of the fits that never use them."""

    def write(stored: Stored[Any], content: object) -> str:
        if (name := digest(to_json(content))) not in written:
            stored.write(folder / f"{name}.json", content)
            written.add(name)
        return name

    wanted = {_key(it): it for view in ([], *views) for it in (view, with_outcomes(view, lacks))}
    names: dict[str, list[str]] = {key: [] for key in wanted}
    written: set[str] = set()
    new, sizes, counts = [], [], []
    for batch in batches:
        counts.append(len(batch))
        sizes += [(len(person.items), len(person.answers)) for person in batch]
        for key, view in wanted.items():
            names[key].append(write(PEOPLE, [person.in_view(view) for person in batch]))
        if new_trials:
            (person,) = batch
            own = new_trials.get(person.participant)
            new.append(write(NEW_TRIALS, own) if own else "")
    trials, items = np.mean(sizes or [(0, 0)], axis=0).round().astype(int).tolist()
    others = {key: each for key, each in names.items() if each != names[""]}
    several = counts if len(sizes) > len(counts) else None
    index = Index(names[""], lacks, others, new or None, (trials, items), several)
    INDEX.write(folder / "index.json", index)
