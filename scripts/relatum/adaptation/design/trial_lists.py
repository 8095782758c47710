"""The order task for people: who gets which conditions, and each person's trials."""

import json
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from relatum.adaptation.stimuli.pairs import SHAPES, draw_pairs
from relatum.core.seeds import stream

Columns = dict[str, list[Any]]  # one person's rows of the trial table

REVERSAL, CONTROL = GROUPS = "reversal", "control"
WATCH, ORDER, WHICH, TREND = "watch", "order", "which", "trend"
KINDS = {WATCH: "observe", ORDER: "choice", WHICH: "generalise", TREND: "generalise"}
OPTIONS = {
    WATCH: (),
    ORDER: ("right", "reversed"),
    WHICH: ("top", "bottom"),
    TREND: ("rises", "falls"),
}
COUNTERBALANCED = {
    "more_is": ("high", "low"),  # the end of the feature that has more of the invented property
    "direction": ("up", "down"),  # of the feature from left to right, in the first phase
    "wording": ("more", "less"),  # what the example shows, and what `which` asks for
    "first_probe": (WHICH, TREND),  # a first answer may bind the second
}
# The left or top picture is 1, and the other is 2.
PICTURES = ("size_1", "size_2", "color_1", "color_2", "number_1", "number_2")
STIMULUS = (*PICTURES, "shape", "arrangement")
DECIMALS = {"size": 2, "color": 3, "number": 0}  # so that the table holds the very values shown
NO_PILOT = (
    "The order task for people is relatum's own design, and has not been piloted. Barak and "
    "Loewenstein tested no people."
)


def _in_turn() -> list[dict[str, str]]:
    """All combinations, in an order that balances each factor over any two in a row, and each
    two factors over the first eight and the last."""
    found = []
    for odd, a, b, flip in product((0, 1), repeat=4):
        bits = (flip, flip ^ a, flip ^ b, flip ^ a ^ b ^ odd)
        factors = zip(COUNTERBALANCED.items(), bits, strict=True)
        found.append({name: levels[bit] for (name, levels), bit in factors})
    return found


COMBINATIONS = _in_turn()


@dataclass(frozen=True)
class OrderDesign:
    """The keys of `design`, as jobs take them. The counts are those of one phase."""

    alpha: tuple[float, ...]
    feature: str
    pairs: int
    blocks: int
    choices: int
    probes: int
    one_control_in: int | None

    @property
    def trials(self) -> int:
        return 2 * (self.pairs + self.blocks * self.choices + 2 * self.probes)

    @property
    def cells(self) -> list[tuple[float, str]]:
        """The α and group of the first lists, which later ones repeat."""
        groups = [REVERSAL] * ((self.one_control_in or 2) - 1)
        groups += [CONTROL] if self.one_control_in else []
        return [(alpha, group) for group in groups for alpha in self.alpha]

    def conditions(self, number: int) -> dict[str, str]:
        """A list's α and group, and its place in the counterbalancing of that cell."""
        cells = self.cells
        turn, slot = divmod(number, len(cells))
        alpha, group = cell = cells[slot]
        earlier = turn * cells.count(cell) + cells[:slot].count(cell)
        start = 8 * self.alpha.index(alpha)  # so that a small study has both halves of them
        combination = COMBINATIONS[(start + earlier) % len(COMBINATIONS)]
        return {"alpha": f"{alpha:g}", "group": group, **combination}


def stimulus_columns(pairs: np.ndarray) -> Columns:
    """From a table of pairs. `arrangement` has the grid's cells, 1 to 9, as they are filled."""
    columns: Columns = {}
    for name, decimals in DECIMALS.items():
        values = pairs[name].astype(float).round(decimals) if decimals else pairs[name]
        columns |= {f"{name}_{side + 1}": values[:, side].tolist() for side in (0, 1)}
    return columns | {
        "shape": [SHAPES[each] for each in pairs["shape"]],
        "arrangement": ((pairs["arrangement"] + 1) @ 10 ** np.arange(8, -1, -1)).tolist(),
    }


def trial_list(design: OrderDesign, seed: int, number: int) -> Columns:
    """A list as columns of the trial table. A `trend` probe shows no pictures."""
    conditions, rng = design.conditions(number), stream(seed, "order list", number)
    rule = float(conditions["alpha"]) * (1 if conditions["direction"] == "up" else -1)
    probes = [WHICH, TREND] if conditions["first_probe"] == WHICH else [TREND, WHICH]

    def halves(count: int) -> list[int]:
        return rng.permutation(np.resize(rng.permutation([1, -1]), count)).tolist()

    rows: list[tuple[int, int | None, int, str, int]] = []  # the last is -1 for a swapped pair
    for phase in (1, 2):
        seen = (phase - 1) * design.pairs
        for block in range((phase - 1) * design.blocks + 1, phase * design.blocks + 1):
            for _ in range(design.pairs // design.blocks):
                rows.append((phase, block, seen := seen + 1, WATCH, 1))
            rows += [(phase, block, seen, ORDER, sign) for sign in halves(design.choices)]
        for sign in halves(design.probes):
            rows += [(phase, None, seen, question, sign) for question in probes]
    phases, blocks, pairs_seen, questions, signs = map(list, zip(*rows, strict=True))
    turns = np.where(np.equal(phases, 2) & (conditions["group"] == REVERSAL), -1, 1)
    pairs = draw_pairs(design.feature, rule * turns * signs, len(rows), rng)
    offered = {name: json.dumps(sorted(own)) for name, own in OPTIONS.items() if own}
    return {
        **{name: [level] * len(rows) for name, level in conditions.items()},
        "trial": list(range(1, len(rows) + 1)),
        "block": blocks,
        "kind": [KINDS[each] for each in questions],
        "phase": phases,
        "pairs_seen": pairs_seen,
        "question": questions,
        **{
            name: [None if it == TREND else value for it, value in zip(questions, own, strict=True)]
            for name, own in stimulus_columns(pairs).items()
        },
        "item": [f"list{number + 1}_{i + 1}" for i in range(len(rows))],  # each is new
        "offered_options": [offered.get(each) for each in questions],
        "target_x": [
            OPTIONS[ORDER][sign < 0] if question in (WATCH, ORDER) else None
            for question, sign in zip(questions, signs, strict=True)
        ],
    }
