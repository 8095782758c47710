"""Which list the next participant gets."""

from collections import Counter
from collections.abc import Iterable

from relatum.alignment.experiment.design import CELLS


def next_list(held: Iterable[int], lists: int) -> int:
    """The first of the least used lists of the emptiest cells. `held` has those of the people who
    have finished or are at work, so a dropout's list goes to the next to arrive."""
    on_list, in_cell = Counter(held), Counter[int]()
    for number, count in on_list.items():
        in_cell[number % len(CELLS)] += count
    return min(range(lists), key=lambda it: (in_cell[it % len(CELLS)], on_list[it], it))
