"""Every two columns that may be the right answer and the response, and the evidence for each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations, product

import numpy as np
import pandas as pd

from relatum.alignment.data.cells import folded, listed, recoded
from relatum.alignment.drafting import words
from relatum.alignment.drafting.buttons import Buttons, find_buttons
from relatum.alignment.drafting.table import (
    Codes,
    Rows,
    Table,
    chance,
    combined,
    levels,
    per_person,
    steadiness,
    varies_within,
)

MOST_OPTIONS, MOST_KEYS = 1000, 12
MOST_PARTS = 6  # columns, that are tried together
FEWEST_ROWS = 6
AGREES = 0.97  # of the rows, with the file's own score
STEADY = 0.75


@dataclass(frozen=True)
class Pair:
    target: str
    response: str
    chosen: Codes  # the responses, in the target's terms
    buttons: Buttons | None = None  # which the response numbers
    first: int = 0  # the first button's number
    meanings: dict[str, str] = field(default_factory=dict)  # the target of each response
    score: str = ""  # the file's own, which agrees
    is_matched: bool = True  # whether `chosen` is in those terms at all


def clicked(table: Table, header: str, place: int = -1) -> Codes:
    """Of a list, one entry."""

    def one(cell: str) -> str:
        entries = listed(cell)
        return cell if entries is None else (entries or [""])[place]

    if not table.where(header, lambda it: it.startswith("[")).any():
        return table.codes[header]
    return table.encode(recoded(table.text[header], one))


def is_right(table: Table, score: str) -> Rows:
    return table.where(score, lambda it: folded(it).rstrip("!.") in words.RIGHT)


class Pairs:
    def __init__(self, table: Table, who: Codes) -> None:
        self.table, self.who = table, who
        self.columns = [
            header
            for header in table.headers
            if header not in words.BOOKKEEPING
            and header not in words.TIME
            and 2 <= levels(table.codes[header]) <= MOST_OPTIONS
            and varies_within(who, table.codes[header])
        ]
        self.given = {header: clicked(table, header) for header in self.columns}
        self.scores = {it: is_right(table, it) for it in self.columns if self._is_score(it)}
        self.planned = cache(self._planned)

    def _is_score(self, header: str) -> bool:
        values = {folded(it).rstrip("!.") for it in self.table.values(header)}
        return len(values) <= 4 and bool(values & words.RIGHT and values & words.WRONG)

    def best(self) -> Pair | None:
        target, response = self.table.spelt("target_x"), self.table.spelt("response_x")
        if target and response:
            return Pair(target, response, self.table.codes[response])
        found = [self._scored(it) for it in (*self._sharing_values(), *self._numbering_buttons())]
        if not any(it.score for it in found):
            found += self._translated()
        credible = [it for it in found if self._is_credible(it)]
        return max(credible, key=self._weight, default=None) or self._by_names_alone()

    def _sharing_values(self) -> Iterator[Pair]:
        values = {it: set(pd.unique(codes).tolist()) - {0} for it, codes in self.given.items()}
        for target, response in product(self.columns, repeat=2):
            shared = len(values[target] & values[response])
            if target != response and shared >= max(2, len(values[target]) / 2):
                yield Pair(target, response, self.given[response])

    def _numbering_buttons(self) -> Iterator[Pair]:
        table = self.table
        numbers = {it: table.numbers(it) for it in self.columns}
        for target in self.columns:
            if not np.isnan(numbers[target]).all():
                continue
            if not (buttons := find_buttons(table, target, self.columns)):
                continue
            for response, places in numbers.items():
                own = places[(table.codes[target] > 0) & buttons.shown & ~np.isnan(places)]
                first = int(0 not in own)
                if len(own) and np.isin(own - first, range(buttons.width)).all():
                    yield Pair(target, response, buttons.at(places - first), buttons, first)

    def _translated(self) -> Iterator[Pair]:
        """Keys or numbers stand for the targets, as the rows that were scored right show."""
        table = self.table
        few = [it for it in self.columns if it not in self.scores or it in words.RESPONSE]
        asked = [it for it in few if levels(table.codes[it]) <= MOST_KEYS and it not in words.ITEM]
        for target, response, right in product(asked, few, self.scores.values()):
            targets, given = table.codes[target], self.given[response]
            rows = right & (targets > 0) & (given > 0)
            if target == response or not 2 <= levels(given[rows]) == levels(targets[rows]):
                continue
            if levels(combined([targets[rows], given[rows]])) == levels(given[rows]):
                lookup = np.zeros(given.max() + 1, np.int64)
                lookup[given[rows]] = targets[rows]
                keys = ((listed(it) or [it])[-1] for it in table.text[response][rows])
                meanings = dict(zip(keys, table.text[target][rows], strict=True))
                pair = self._scored(Pair(target, response, lookup[given], meanings=meanings))
                if pair.score:
                    yield pair

    def answered(self, pair: Pair) -> Rows:
        targets = self.table.codes[pair.target]
        return (targets > 0) & (pair.chosen > 0) & np.isin(pair.chosen, pd.unique(targets))

    def _scored(self, pair: Pair) -> Pair:
        answered, hit = self.answered(pair), pair.chosen == self.table.codes[pair.target]
        for header, right in self.scores.items():
            rows = answered & (self.table.codes[header] > 0)
            if header in (pair.target, pair.response) or rows.sum() < FEWEST_ROWS:
                continue
            wrong = rows & ~hit
            if (hit == right)[rows].mean() >= AGREES and wrong.any() and right[wrong].mean() < 0.5:
                return replace(pair, score=header) if hit[rows].any() else pair
        return pair

    def lead(self, pair: Pair) -> float:
        """How far the agreement lies above chance: 1 where it is perfect."""
        rows = self.answered(pair)
        if rows.sum() < FEWEST_ROWS:
            return 0.0
        targets, chosen = self.table.codes[pair.target][rows], pair.chosen[rows]
        luck = chance(targets, chosen)
        return float(((targets == chosen).mean() - luck) / (1 - luck)) if luck < 1 else 0.0

    def _planned(self, header: str) -> tuple[float, float]:
        """Whether other columns fix it, and whether people get its values equally often."""
        rows = self.given[header] > 0
        who, codes = self.who[rows], self.given[header][rows]
        others = [
            self.table.codes[it][rows]
            for it in self.columns
            if it != header and it not in self.scores
        ]
        few = [it for it in others if levels(it) <= MOST_KEYS][:MOST_PARTS]
        keys = [*zip(others), *combinations(few, 2), *combinations(few, 3)]
        fixed = max((steadiness(combined([who, *key]), codes) for key in keys), default=0.0)
        counts = Counter(
            tuple(sorted(np.unique(own, return_counts=True)[1])) for own in per_person(who, codes)
        )
        return fixed, (max(counts.values()) - 1) / max(counts.total() - 1, 1)

    def _is_credible(self, pair: Pair) -> bool:
        count, lead = self.answered(pair).sum(), self.lead(pair)
        if pair.score or (count >= FEWEST_ROWS and _named(pair) >= 3 and lead < 1):
            return True
        is_learnt = 3.5 / np.sqrt(max(count, 1)) < lead < 1
        return is_learnt and self.planned(pair.target)[0] >= STEADY > self.planned(pair.response)[1]

    def _weight(self, pair: Pair) -> float:
        """A small part goes to the fuller columns, as some are empty on missed or later trials."""
        plan = sum(self.planned(pair.target)) - sum(self.planned(pair.response))
        fullness = self.answered(pair).mean() * 4 + (self.table.codes[pair.target] > 0).mean() / 10
        practice = sum(it in words.PRACTICE for it in (pair.target, pair.response))
        weight = 5 * bool(pair.score) + 2 * self.lead(pair) + _named(pair) + plan / 2 + fullness
        return float(weight - 3 * practice)

    def _by_names_alone(self) -> Pair | None:
        found = [
            Pair(target, response, self.given[response], is_matched=False)
            for target, response in product(self.columns, repeat=2)
            if target not in self.scores and target != response
        ]
        named = [it for it in found if _named(it) >= 3 and self._together(it) >= FEWEST_ROWS]
        best = max(named, key=lambda it: (_named(it), self._together(it)), default=None)
        return best and replace(best, is_matched=self.lead(best) == 1)

    def _together(self, pair: Pair) -> int:
        return int(((self.table.codes[pair.target] > 0) & (pair.chosen > 0)).sum())


def _named(pair: Pair) -> int:
    """Up to 4, where both names say what they are."""
    target = 2 if pair.target in words.TARGET else int(pair.target in words.ANSWER)
    is_open = pair.response in words.ANSWER and pair.response not in words.TARGET
    return target + (2 if pair.response in words.RESPONSE else int(is_open))
