"""The monsters' task, as the stage `collect` asks for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from relatum.alignment.experiment.design import CELLS, Design, TrialList, houses, trial_list
from relatum.collect.protocol import Protocol
from relatum.collect.records import Shown
from relatum.collect.settings import Collect
from relatum.core.digests import digest
from relatum.core.records import Json, to_json
from relatum.core.schema import Section


class Timings(Section):
    """How long each display lasts."""

    cue: int = Field(1000, ge=0, le=60_000)
    """Milliseconds for which a border cues the house, on an observation trial."""
    monster: int = Field(3000, ge=50, le=60_000)
    """Milliseconds for which its monster then shows."""
    gap: int = Field(1000, ge=0, le=60_000)
    """Milliseconds before the next cue."""
    feedback: int = Field(3000, ge=0, le=60_000)
    """Milliseconds for which the right answer shows."""
    animation: int = Field(1000, ge=50, le=60_000)
    """Milliseconds for each value in the two opening animations."""


class MonsterCollect(Collect):
    """The `collect` source, with the monsters' title and timings."""

    title: str = Field("Where do the monsters live?", min_length=1, max_length=200)
    """The title of the browser's tab, and of the study in JATOS."""
    timings: Timings = Timings()
    """How long the displays last. The defaults are the paper's."""


@dataclass(frozen=True)
class MonsterProtocol(Protocol):
    """People learn where monsters live, and then place a new one. An option is a house."""

    design: Design
    seed: int
    timings: Timings

    cells = tuple({"alignment": alignment, "rotation": rotation} for alignment, rotation in CELLS)
    full_turn = 16 * len(CELLS)  # which also brings the new houses and the looks round
    displays = ("cue", "monster", "gap", "feedback")
    option = "house"
    digests = {"houses": "the `houses` have moved", "lists": "this relatum draws other trial lists"}  # noqa: RUF012

    @cached_property
    def values(self) -> dict[str, Json]:
        """As every participant's first record holds it. `lists` stands for the code behind them."""
        sample = [self.trial_list(number) for number in range(2 * len(CELLS))]
        return {
            "seed": self.seed,
            "houses": digest(houses(self.design, self.seed).tolist()),
            "items": self.design.items,
            "new_houses": [[float(each) for each in place] for place in self.design.new_houses],
            "blocks": self.design.blocks,
            "observation_rounds": self.design.observation_rounds,
            "timings": to_json(self.timings),
            "lists": digest([(it.homes.tolist(), it.items.tolist()) for it in sample]),
        }

    @property
    def trials(self) -> int:
        design = self.design
        return design.items * design.blocks * (design.observation_rounds + 1) + 1

    @property
    def planned(self) -> tuple[int, int]:
        return self.design.blocks, self.design.items

    @cached_property
    def trial_list(self) -> Callable[[int], TrialList]:
        """The list of each number. The server asks for one with every record."""
        return lru_cache(1024)(partial(trial_list, self.design, self.seed))

    def new_home(self, number: int) -> int:
        """The right house on the last trial. The two new houses are numbered after the old."""
        trials = self.trial_list(number)
        is_second = tuple(trials.new_houses[0]) != tuple(self.design.new_houses[0])
        return len(trials.houses) + is_second

    def allows(self, number: int, shown: Shown) -> bool:
        trials = self.trial_list(number)
        i, count = shown.trial - 1, len(trials.houses)
        if shown.trial == self.trials:
            is_new = shown.item == shown.home == self.new_home(number)
            return is_new and shown.response in (count, count + 1)
        allowed = range(count) if trials.is_choice[i] else [None]
        expected = (trials.items[i], trials.homes[trials.items[i]])
        return (shown.item, shown.home) == expected and shown.response in allowed

    def columns(self, number: int) -> dict[str, ArrayLike]:
        return self.trial_list(number).columns()

    def places(self) -> np.ndarray:
        return np.vstack([self.trial_list(0).houses, self.design.new_houses])

    def intended(self, shown: Shown) -> dict[str, int]:
        """After a wrong answer, the feedback stays until the right house is selected."""
        timed = (it for it in self.displays if it != "feedback" or shown.response == shown.home)
        return {name: getattr(self.timings, name) for name in timed}

    def numbers(self) -> dict[str, int]:
        """The minutes are a guess, with 3 for the texts and 5 s for each choice."""
        design, timings = self.design, self.timings
        watching = design.observation_rounds * (timings.cue + timings.monster + timings.gap)
        each = watching + 5000 + timings.feedback
        minutes = round(3 + design.items * design.blocks * each / 60_000)
        return {
            "items": design.items,
            "blocks": design.blocks,
            "observation_rounds": design.observation_rounds,
            "minutes": minutes,
        }

    def description(self, people: str) -> str:
        design = self.design
        return (
            f"{people} learnt where {design.items} monsters live, and then placed a new one. "
            f"Blocks: {design.blocks}. Rounds of observation before each block's choices: "
            f"{design.observation_rounds}. Alignment and rotation vary between participants, as in "
            "Aho, Roads and Love (2022), System alignment supports cross-domain learning and "
            "zero-shot generalisation, Cognition."
        )
