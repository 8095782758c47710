"""A choice task from a table, as the stage `collect` asks for it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from difflib import unified_diff
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from relatum.choice.design import SCORED, Design, Trial
from relatum.choice.methods import sentences
from relatum.choice.settings import TaskKeys
from relatum.choice.table import Table, read_table
from relatum.collect.protocol import Protocol
from relatum.collect.records import Shown
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.job import edited_during_run
from relatum.core.records import Json
from relatum.core.stored import write_text
from relatum.data.columns import OFFERED
from relatum.data.reading import factor_column

KINDS = {"study": "observe", "test": "choice"}  # in the trial table, where they differ
MOST_LISTS = 256  # past these, people share lists, so that the site stays small
MOST_CHANGES = 10  # lines in a refusal


def _version(table: Table) -> str:
    return digest(table.text, list(table.pictures), [row.factors for row in table.rows])


@dataclass(frozen=True)
class ChoiceProtocol(Protocol):
    """People take a table's trials. A record's item is a row, and options are numbered over all."""

    keys: TaskKeys
    seed: int
    sheet: str | None
    decimal: str | None
    version: str  # of the table, which is too long for a job's command and so is read again

    displays = ("gap_ms", "study_ms", "feedback_ms")
    option = "option"
    digests = {  # noqa: RUF012
        "table": "its table, a picture or `feedback` was edited",
        "lists": "this relatum draws other trial lists",
    }

    @classmethod
    def read(
        cls, keys: TaskKeys, seed: int, sheet: str | None = None, decimal: str | None = None
    ) -> "ChoiceProtocol":
        """With the table as it is now, which later edits leave as it is."""
        table = read_table(keys, sheet, decimal)
        protocol = cls(keys, seed, sheet, decimal, _version(table))
        vars(protocol)["table"] = table
        assert protocol.trials  # which checks the design
        return protocol

    @cached_property
    def table(self) -> Table:
        if _version(table := read_table(self.keys, self.sheet, self.decimal)) != self.version:
            raise edited_during_run(self.keys.task)
        return table

    @cached_property
    def design(self) -> Design:
        return Design(self.table, self.keys.shuffle)

    @cached_property
    def trial_list(self) -> Callable[[int], list[Trial]]:
        """The list of each number. The server asks for one with every record."""
        return lru_cache(2 * MOST_LISTS)(partial(self.design.trial_list, self.seed))

    @cached_property
    def cells(self) -> tuple[dict[str, str], ...]:  # type: ignore[override]
        names = list(map(factor_column, self.keys.conditions))
        return tuple(dict(zip(names, cell, strict=True)) for cell in self.design.cells)

    @cached_property
    def full_turn(self) -> int:  # type: ignore[override]
        return len(self.cells)

    def list_count(self, participants: int) -> int:
        return min(super().list_count(participants), MOST_LISTS // self.full_turn * self.full_turn)

    @cached_property
    def values(self) -> dict[str, Json]:
        """The table's other columns are not among these, so they can be edited at any time."""
        return {
            "seed": self.seed,
            "table": self.table.text,
            "shuffle": self.design.shuffle,
            **self.keys.model_dump(include={"keys", "deadline", "timings"}),
            "lists": digest([self.packed(number) for number in (0, 1)]),
        }

    @cached_property
    def _indices(self) -> dict[int, int]:
        return {row.number: index for index, row in enumerate(self.table.rows)}

    def packed(self, number: int) -> list[tuple[int, int, list[int], list[float]]]:
        """A list as `web/lists.ts` takes it: each trial's row, part, options and their payoffs."""
        return [
            (
                self._indices[it.row.number],
                it.part,
                [self.table.options[name] for name in it.options],
                [it.payoffs[name] for name in it.options if it.payoffs],
            )
            for it in self.trial_list(number)
        ]

    @cached_property
    def trials(self) -> int:
        return sum(map(len, self.design.blocks[0]))

    @property
    def planned(self) -> tuple[int, int] | None:
        """None where the conditions differ in their number of blocks."""
        counts = (
            [sum(row.kind in SCORED for row in it) for it in own] for own in self.design.blocks
        )
        sizes = [list(filter(None, each)) for each in counts]
        lasts = (min(it) if "blocks" in self.design.shuffle else it[-1] for it in sizes)
        return (len(sizes[0]), min(lasts)) if len(set(map(len, sizes))) == 1 else None

    def allows(self, number: int, shown: Shown) -> bool:
        trial, options = self.trial_list(number)[shown.trial - 1], self.table.options
        offered = [options[name] for name in trial.options]
        expected = self._indices[trial.row.number], options.get(trial.row.target), offered
        may_lack = not offered or self.keys.deadline is not None
        is_possible = may_lack if shown.response is None else shown.response in offered
        return is_possible and (shown.item, shown.home, shown.others) == expected

    def reward(self, number: int, trial: int, response: int | None) -> float | None:
        payoffs = self.trial_list(number)[trial - 1].payoffs
        return None if response is None else payoffs.get(self._names[response, 0])

    @cached_property
    def _names(self) -> np.ndarray:
        return np.array(list(self.table.options), object)[:, None]

    def places(self) -> np.ndarray:
        return self._names

    @cached_property
    def _outcomes(self) -> str | None:
        """The column from which simulated people are paid. It can hold probabilities only where
        every option has one and the same prize. Otherwise it holds what was drawn for the list."""
        rows = [row for row in self.table.rows if row.stakes and row.kind != "practice"]
        stakes = {it for row in rows for it in row.stakes}
        if len(stakes) == 1 and min(stakes) > 0 and all(row.probabilities for row in rows):
            return "reward_probabilities"
        return "option_rewards" if rows else None

    def columns(self, number: int) -> dict[str, Json]:
        cell = self.cells[number % len(self.cells)]
        rows = [cell | self._row(*each) for each in enumerate(self.trial_list(number), 1)]
        return {name: [row[name] for row in rows] for name in rows[0]}

    def _row(self, number: int, trial: Trial) -> dict[str, object]:
        row, is_told = trial.row, trial.row.kind == "study" or trial.row.feedback == "answer"
        found: dict[str, object] = {
            "trial": number,
            "block": trial.block,
            "kind": KINDS.get(row.kind, row.kind),
            "item": row.item,
            "target_x": row.target or None,
            "feedback_x": (is_told and row.target) or None,
            OFFERED: json.dumps(sorted(row.options), ensure_ascii=False) if row.options else None,
            "options_shown": "|".join(trial.options) or None,
        }
        if self._outcomes:
            chances = dict(zip(row.options, row.probabilities, strict=False))
            own = trial.payoffs if self._outcomes == "option_rewards" else chances
            found[self._outcomes] = json.dumps(own, ensure_ascii=False) if trial.payoffs else None
        if self.design.block_names:
            found["block_name"] = trial.block and self.design.block_names[trial.block - 1]
        found["table_block"] = row.block or None
        return found | {factor_column(name): it or None for name, it in row.factors.items()}

    def intended(self, shown: Shown) -> dict[str, int]:
        return {f"{name}_ms": time for name, time in self.keys.timings}

    def numbers(self) -> dict[str, Json]:
        """The minutes are a guess, with 2 for the texts and 2 s for a choice. Each `if_` is 0 where
        the task lacks that, which drops its page of the sample instructions, and else is empty."""
        rows, keys, timings = self.table.rows, self.keys, self.keys.timings
        choosing = min(keys.deadline or 2000, 2000)
        time = sum(
            timings.gap + (choosing if row.options else timings.study)
            + timings.feedback * (row.feedback != "none")
            for block in self.design.blocks[0]
            for row in block
        )  # fmt: skip
        has = {
            "study": any(row.kind == "study" for row in rows),
            "answers": any(row.feedback in ("answer", "verdict") for row in rows),
            "rewards": any(row.rewards and row.stakes for row in rows),
            "tests": any(row.options and row.feedback == "none" for row in rows),
            "keys": keys.keys,
            "buttons": not keys.keys,
        }
        return {
            "trials": self.trials,
            "blocks": len(self.design.blocks[0]),
            "minutes": round(2 + time / 60_000),
            "deadline": f"{keys.deadline / 1000:g}" if keys.deadline else 0,
            **{f"if_{name}": "" if holds else 0 for name, holds in has.items()},
        }

    def description(self, people: str) -> str:
        return " ".join(sentences(self.design, self.keys, people))

    def codebook(self) -> dict[str, dict[str, str]]:
        own = [*self.keys.conditions, *self.table.rows[0].factors]
        meaning = {"description": "A column of the task's table", "unit": ""}
        return super().codebook() | dict.fromkeys(map(factor_column, own), meaning)

    def changed(self, name: str, before: dict[str, Json], people: int) -> InputError:
        """It also shows the edit, and hands back the table that people took."""
        refusal, then = super().changed(name, before, people), before.get("table")
        if not isinstance(then, str) or then == self.table.text:
            return refusal
        now = self.table.text
        for cell, picture in self.table.pictures.items():
            then, now = (it.replace(picture.name, cell) for it in (then, now))
        write_text(copy := Path(f"logs/{name}_task_as_taken.csv"), then)
        edits = unified_diff(then.splitlines(), now.splitlines(), n=0, lineterm="")
        lines = [it[:150] for it in list(edits)[2:] if not it.startswith("@@")]
        shown = "\n  ".join(lines[:MOST_CHANGES] + ["..."] * (len(lines) > MOST_CHANGES))
        return InputError(
            f"{refusal}\nThe table that they took, without your other columns, is now in {copy}. "
            f"They had the rows with -, and {self.keys.task} has those with +:\n  {shown}"
        )
