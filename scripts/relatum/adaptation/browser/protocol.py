"""The order task, as the stage `collect` asks for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from relatum.adaptation.design.trial_lists import (
    NO_PILOT,
    OPTIONS,
    WATCH,
    Columns,
    OrderDesign,
    trial_list,
)
from relatum.collect.protocol import Protocol
from relatum.collect.records import Shown
from relatum.collect.settings import Collect
from relatum.core.digests import digest
from relatum.core.records import Json, to_json
from relatum.core.schema import Section

ANSWERS = [option for options in OPTIONS.values() for option in options]  # as records number them


class Timings(Section):
    """How long each display lasts."""

    pair: int = Field(1200, ge=50, le=60_000)
    """Milliseconds for which a pair shows, where it is only watched."""
    gap: int = Field(300, ge=0, le=60_000)
    """Milliseconds for which the frames are empty before each trial."""


class OrderCollect(Collect):
    """The `collect` source, with the order task's title and timings."""

    title: str = Field("Pictures in order", min_length=1, max_length=200)
    """The title of the browser's tab, and of the study in JATOS."""
    timings: Timings = Timings()
    """How long the displays last. No pilot has tested these times."""


@dataclass(frozen=True)
class OrderProtocol(Protocol):
    """People learn the order of pairs of pictures, and are asked about an invented property."""

    design: OrderDesign
    seed: int
    timings: Timings

    displays = ("gap", "pair")
    option = "answer"
    digests = {"lists": "this relatum draws other trial lists"}  # noqa: RUF012

    @cached_property
    def cells(self) -> tuple[dict[str, str], ...]:  # type: ignore[override]
        return tuple({"alpha": f"{alpha:g}", "group": group} for alpha, group in self.design.cells)

    @property
    def full_turn(self) -> int:  # type: ignore[override]
        """Of the cells alone. Within one, any two lists in a row balance every factor."""
        return 2 * len(self.cells)

    @cached_property
    def values(self) -> dict[str, Json]:
        """`lists` stands for the code behind them."""
        lists = digest(self.trial_list(0), self.trial_list(self.full_turn - 1))
        given = {"seed": self.seed, **to_json(self.design), "timings": to_json(self.timings)}
        return given | {"lists": lists}

    @property
    def trials(self) -> int:
        return self.design.trials

    @property
    def planned(self) -> tuple[int, int]:
        return 2 * self.design.blocks, self.design.choices

    @cached_property
    def trial_list(self) -> Callable[[int], Columns]:
        """The list of each number. The server asks for one with every record."""
        return lru_cache(512)(partial(trial_list, self.design, self.seed))

    def allows(self, number: int, shown: Shown) -> bool:
        """A record's `item` is its list, which so vouches for the pictures that were drawn."""
        question = self.trial_list(number)["question"][shown.trial - 1]
        allowed = [None] if question == WATCH else list(map(ANSWERS.index, OPTIONS[question]))
        return shown.item == number and shown.response in allowed

    def columns(self, number: int) -> dict[str, ArrayLike]:
        return dict(self.trial_list(number))

    def places(self) -> np.ndarray:
        return np.array(ANSWERS, object)[:, None]

    def intended(self, shown: Shown) -> dict[str, int]:
        return to_json(self.timings) if shown.response is None else {"gap": self.timings.gap}

    def numbers(self) -> dict[str, int]:
        """The minutes are a guess: 3 for the texts, 2.5 s a choice, 5 s a probe or a notice."""
        design, timings = self.design, self.timings
        answers = 2500 * design.blocks * design.choices + 10_000 * (design.probes + design.blocks)
        whole = 2 * (design.pairs * timings.pair + answers) + self.trials * timings.gap
        return {"blocks": 2 * design.blocks, "minutes": round(3 + whole / 60_000)}

    def description(self, people: str) -> str:
        design = self.design
        return (
            f"{people} watched {2 * design.pairs} pairs of pictures whose {design.feature} changed "
            "from left to right, judged the order of others, and answered probes about an invented "
            "property. For the reversal group the rule reversed halfway. The stimuli are those of "
            f"Barak and Loewenstein (2024), Two pathways to resolve relational inconsistencies. "
            f"{NO_PILOT}"
        )
