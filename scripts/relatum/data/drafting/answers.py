"""The lines on what was shown, what was right and what was answered, and how fast."""

import pandas as pd

from relatum.data import names
from relatum.data.cells import listed, where, without_html
from relatum.data.drafting.draft import Draft, some
from relatum.data.drafting.sample import Sample, are_alike, varies_within
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.numbers import is_number
from relatum.data.reading import NEEDED
from relatum.data.responses import LISTS_BUTTONS
from relatum.data.rows.episodes import NAMES_A_SCREEN, NAMES_SCREENS
from relatum.data.rows.scores import truth
from relatum.data.times import LONGEST_SECONDS

MOST_KEYS = 12


class Answers:
    """Takes a column only by its name. Its values can rule a column out, and never choose it."""

    def __init__(self, sample: Sample, people: pd.Series, draft: Draft) -> None:
        self.sample, self.people, self.draft = sample, people, draft
        self.free = [
            header
            for header in sample.headers
            if header not in draft.headers()
            and not any(header in each for each in (names.PRACTICE, names.ASIDE, names.MACHINE))
            and varies_within(sample.values(header), people)
        ]
        self.scores = [it for it in self.free if it in names.SCORE and self._is_score(it)]

    def write(self) -> pd.Series:
        """Returns which rows seem to be trials."""
        sample, draft = self.sample, self.draft
        if (target := sample.spelt("target_x")) and (response := sample.spelt("response_x")):
            draft.map("target_x", target, "by its name, so the options are positions")
            draft.map("response_x", response, "by its name")
            responses, rows = [response], sample.values(target).notna()
        elif len(self.scores) == 1 and not self._named(names.RESPONSE):
            why = (
                "No column is named as the response, so this gives accuracy, and no model is fitted"
            )
            draft.map("correct", self.scores, why)
            draft.set("models", [], "models need `target` and `response` under `columns`")
            responses, rows = self.scores, sample.values(self.scores[0]).notna()
        else:
            responses, rows = self._target_and_response()
        for header in sample.headers:
            if NAMES_SCREENS.fullmatch(canonical(header)):
                rows &= ~where(sample.found.cells[header], NAMES_A_SCREEN.search)
        self._item(rows)
        self._time(responses, rows)
        return rows

    def _is_score(self, header: str) -> bool:
        return bool(self.sample.values(header).dropna().map(truth).notna().mean() > 0.9)

    def _holds_numbers(self, header: str) -> bool:
        return all(map(is_number, self.sample.values(header).dropna().unique()))

    def _named(self, plain: names.Names, rows: pd.Series | None = None) -> list[str]:
        """The free columns with such a name that vary over these rows, fullest first."""
        columns = {
            header: self.sample.values(header)[slice(None) if rows is None else rows]
            for header in self.free
            if header in plain and header not in (*self.scores, *self.draft.headers())
        }
        varied = [it for it, column in columns.items() if varies_within(column, self.people)]
        return sorted(varied, key=lambda it: (-columns[it].count(), len(it)))

    def _as_one(self, headers: list[str]) -> list[str]:
        """These without their copies, if each row has only one of them. Otherwise none."""
        kept: list[str] = []
        for header in headers:
            column, before = self.sample.values(header), self._column(kept)
            both = column.notna() & before.notna()
            if not both.any():
                kept.append(header)
            elif not (column[both] == before[both]).all():
                return []
        return kept

    def _column(self, headers: list[str]) -> pd.Series:
        column = pd.Series(None, self.people.index, object)
        for header in headers:
            column = column.fillna(self.sample.values(header))
        return column

    def _candidates(self, named: list[str]) -> list[str]:
        others = (names.TIME, names.TRIAL, names.BLOCK, names.SESSION)
        taken = (*self.scores, *self.draft.headers())
        rest = [
            it for it in self.free if it not in taken and not any(it in each for each in others)
        ]
        return named or rest

    def _target_and_response(self) -> tuple[list[str], pd.Series]:
        draft = self.draft
        named_targets = next(filter(None, map(self._named, names.TARGETS)), [])
        # lab.js copies the right answer to a column of its own only where there is a response.
        if "lab.js" in self.sample.program and named_targets:
            copied = self.sample.values(named_targets[0])
            copies = [
                it for it in self.free if (self.sample.values(it) == copied)[copied.notna()].all()
            ]
            named_targets = sorted(copies, key=lambda it: -self.sample.values(it).count())[:1]
        targets = self._as_one(named_targets)
        rows = self._column(targets).notna() if targets else None
        named = self._named(names.RESPONSE, rows)
        scored = [it for it in named if self._beside(it, "corr", "CRESP")]
        if responses := self._as_one(named) or self._as_one(scored):
            draft.map("response", responses, "by its name")
        else:
            draft.ask("response", "what was answered", self._candidates(named))
        rewards = [it for it in self._named(names.PLAIN_REWARD) if self._holds_numbers(it)]
        if rewards and targets and not self.sample.spelt("reward"):
            draft.offer(
                "reward", rewards[0], "if people learnt from it, and not from the target", "columns"
            )
        if self.sample.spelt("reward") in rewards or (len(rewards) == 1 and not named_targets):
            draft.map("reward", self.sample.spelt("reward") or rewards, "by its name")
            if not named_targets:
                draft.offer("target", NEEDED, "if a column has the best option", "columns")
                return responses, self._column(responses or rewards).notna()
        if not targets:
            what = "the right answer, or null if there is none. `items: FILE` can join it on"
            if self.scores:
                what += f". Or write `correct: {self.scores[0]}` in its place, and fit no models"
            draft.ask("target", what, self._candidates(named_targets))
            return responses, self._column(responses or self.free).notna()
        why = "by its name. If options are positions, write target_x and response_x"
        draft.map("target", targets, why)
        rows = self._column(targets).notna() & self._column(responses or targets).notna()
        if responses:
            self._options(targets, responses, rows)
        is_option = self._column(responses).isin(self._column(targets).dropna())
        return responses, rows & is_option if (rows & is_option).any() else rows

    def _beside(self, header: str, *fields: str) -> str | None:
        """PsychoPy and E-Prime name a component's columns alike, as key.keys and key.rt."""
        component, dot, _ = header.rpartition(".")
        siblings = (f"{component}.{field}" for field in fields if dot)
        return next(filter(self.sample.headers.__contains__, siblings), None)

    def _options(self, targets: list[str], responses: list[str], rows: pd.Series) -> None:
        """What a response stands for, where it is no option's own name."""
        draft, cells = self.draft, self.sample.found.cells
        right, given = (
            sorted(set(without_html(self._column(it)[rows].unique()).values()))
            for it in (targets, responses)
        )
        buttons = [
            header
            for header in self.sample.headers
            if LISTS_BUTTONS.fullmatch(canonical(header))
            and all(len(listed(cell) or ()) > 1 for cell in cells[header][rows].unique())
        ]
        is_numbered = all(map(str.isdecimal, given)) and not any(map(is_number, right))
        if len(buttons) == 1:
            draft.map("buttons", buttons, "by its name")
        if set(right) & set(given) or len(given) > MOST_KEYS:
            return
        if not is_numbered:
            what = f"which of the right answers each stands for: {some(right, MOST_KEYS)}"
            draft.set("response", dict.fromkeys(given, NEEDED), what, "labels")
            return
        if len(buttons) != 1:
            what = (
                f"these in the order of the buttons, unless those were shuffled: {some(right, 20)}"
            )
            draft.set("options", [NEEDED] * len(right), what)
        if "jsPsych" in self.sample.program:
            draft.set("response_is", "button_from_0", "as jsPsych numbers its buttons")

    def _item(self, rows: pd.Series) -> None:
        sample, draft = self.sample, self.draft
        named = [
            header
            for header in self._named(names.ITEM, rows)
            if sample.values(header)[rows].notna().mean() > 0.5
        ]
        named.sort(key=lambda it: (canonical(it) != "item", it == "stimulus"))  # which may be HTML
        parts = sorted(self._named(names.PART_OF_ITEM, rows))
        columns = [sample.values(it)[rows] for it in named]
        # While the target is unknown, one of two such columns may be it.
        are_copies = not draft.missing and all(are_alike(columns[0], it) for it in columns)
        if named and (len(named) == 1 or canonical(named[0]) == "item" or are_copies):
            draft.map("item", named[0], "by its name")
        elif len(parts) > 1 and not named:
            draft.map("item", parts, "by their names, these together are what was shown")
        elif "correct" not in draft.section("columns"):
            what = "what was shown, or null if that never changes. Several headers make one item"
            draft.ask("item", what, self._candidates(named + parts))

    def _time(self, responses: list[str], rows: pd.Series) -> None:
        sample, draft = self.sample, self.draft
        found = [it for each in responses if (it := self._beside(each, "rt", "RT", "time"))]
        plain = names.Names("duration") if "lab.js" in sample.program else names.TIME
        named = found or self._named(plain, rows)
        if len(named) > 1 and not found:
            draft.ask("rt", "the response time, or null", named)
        elif named:
            draft.map("rt", named, "by its name")
            times = self._column(named)[rows].dropna().str.replace(",", ".")
            median = pd.to_numeric(times, errors="coerce").median()
            unit = "s" if median < LONGEST_SECONDS else "ms"
            draft.set("rt_unit", unit, f"the median is {median:.4g}")
