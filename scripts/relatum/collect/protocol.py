"""All that decides what a participant is shown. It may not change once collection has begun."""

from dataclasses import dataclass
from functools import cached_property

from relatum.alignment.experiment.design import CELLS, Design, TrialList, houses, trial_list
from relatum.collect.settings import Timings
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.records import Json, to_json

FULL_TURN = 16 * len(CELLS)  # lists after which the cells, new houses and looks have all come round


@dataclass(frozen=True)
class Protocol:
    design: Design
    seed: int
    timings: Timings

    @cached_property
    def values(self) -> dict[str, Json]:
        """As every participant's first record holds it. `lists` stands for the code behind them."""
        sample = [self.list(number) for number in range(2 * len(CELLS))]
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
    def id(self) -> str:
        return digest(self.values)

    @property
    def trials(self) -> int:
        design = self.design
        return design.items * design.blocks * (design.observation_rounds + 1) + 1

    def list(self, number: int) -> TrialList:
        return trial_list(self.design, self.seed, number)

    def minutes(self) -> int:
        """A guess, with 3 minutes for the texts and 5 s for each choice."""
        timings, each = self.timings, self.design.items * self.design.blocks
        watching = self.design.observation_rounds * (timings.cue + timings.monster + timings.gap)
        return round(3 + each * (watching + 5000 + timings.feedback) / 60_000)

    def changed(self, name: str, before: dict[str, Json], people: int) -> InputError:
        then, now = _flat(before), _flat(self.values)
        differing = [key for key in now if then.get(key) != now[key]]
        causes = [
            f"`{key}` was {then.get(key)}, and is now {now[key]}"
            for key in differing
            if key not in ("houses", "lists")
        ]
        causes = causes or ["the `houses` have moved"] * ("houses" in differing)
        return InputError(
            f"The experiment of {name} has changed since collection began: "
            f"{'; '.join(causes) or 'this relatum draws other trial lists'}. People who took the "
            f"earlier one: {people:,}. Their data are untouched. Put the config back, and give the "
            "new design a data set of its own, with another name."
        )


def _flat(values: dict[str, Json]) -> dict[str, Json]:
    timings = values.get("timings")
    inner = timings if isinstance(timings, dict) else {}
    outer = {key: each for key, each in values.items() if key != "timings"}
    return outer | {f"timings.{key}": each for key, each in inner.items()}


def list_count(participants: int) -> int:
    """Half as many again as are wanted, for those who arrive while others are still at work."""
    return FULL_TURN * -(-3 * participants // (2 * FULL_TURN))
