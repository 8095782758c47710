"""One SIMULATED cohort, which learns the homes of four animals. Every export holds these data."""

import random
from datetime import UTC, datetime, timedelta
from statistics import fmean
from typing import NamedTuple

OPTIONS = ("barn", "cave", "pond", "tree")  # from left to right
KEYS = dict(zip(OPTIONS, "dfjk", strict=True))
ANSWERS = {"bat": "cave", "frog": "pond", "mouse": "barn", "owl": "tree"}
GROUPS = ("spaced", "massed")
BLOCKS = (1, 2, 3)
BLOCK_SIZE = 8
DEADLINE = 3000  # ms


class Trial(NamedTuple):
    block: int  # 0 in practice
    item: str
    target: str
    response: str | None  # None where time ran out, and so is rt
    rt: int | None  # ms
    buttons: tuple  # from left to right, in a task that shuffles them

    @property
    def correct(self):
        return self.response == self.target

    @property
    def feedback(self):
        return "Correct!" if self.correct else "Wrong" if self.response else "Too slow"


class Person(NamedTuple):
    number: int
    group: str
    age: int
    gender: str
    practice: list
    trials: list

    @property
    def id(self):
        return f"p{self.number:02}"

    @property
    def finished(self):
        return len(self.trials) == len(BLOCKS) * BLOCK_SIZE

    @property
    def started(self):
        return datetime(2025, 3, 3, 9, tzinfo=UTC) + timedelta(minutes=37 * self.number)

    @property
    def blocks(self):
        begun = sorted({trial.block for trial in self.trials})
        return {block: [t for t in self.trials if t.block == block] for block in begun}


def _person(number, timeouts=(), n_trials=None):
    rng = random.Random(number)
    group = GROUPS[(number - 1) % 2]

    def trial(block, item, late=False):
        knows = rng.random() < block * (0.29 if group == "spaced" else 0.19)
        response = ANSWERS[item] if knows else rng.choice(OPTIONS)
        rt = rng.randint(900, 2100) - 150 * block
        answer = (None, None) if late else (response, rt)
        return Trial(block, item, ANSWERS[item], *answer, tuple(rng.sample(OPTIONS, 4)))

    practice = [trial(0, item) for item in rng.sample(list(ANSWERS), 2)]
    order = [(b, item) for b in BLOCKS for _ in range(2) for item in rng.sample(list(ANSWERS), 4)]
    trials = [trial(*cell, late=n in timeouts) for n, cell in enumerate(order)]
    gender = "non-binary" if number == 7 else rng.choice(["female", "male"])
    return Person(number, group, rng.randint(18, 64), gender, practice, trials[:n_trials])


_TIMEOUTS = {2: (0,), 3: (4, 13), 6: (7, 8), 9: (23,)}  # the edges of blocks among them
PEOPLE = [_person(number, _TIMEOUTS.get(number, ())) for number in range(1, 11)]
DROPOUT = _person(11, n_trials=11)  # only in exports that keep an unfinished run


def expected_counts(people=PEOPLE):
    """A row for each person and block. A timed-out trial is a trial, and wrong. rt is in ms."""
    return [
        {
            "participant": person.id,
            "group": person.group,
            "block": block,
            "n_trials": len(trials),
            "n_correct": sum(t.correct for t in trials),
            "n_timed_out": sum(t.response is None for t in trials),
            "rt": fmean([t.rt for t in trials if t.correct] or [float("nan")]),
        }
        for person in people
        for block, trials in person.blocks.items()
    ]
