"""A data set at the top level, whose people may come from a choice task in a browser."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from relatum.behaviour.settings import STEPS, Screening
from relatum.choice.browser.protocol import ChoiceProtocol
from relatum.choice.settings import ChoiceCollect
from relatum.choice.sheet import COLUMNS, TAKEN
from relatum.collect.protocol import Protocol
from relatum.collect.source import Collecting
from relatum.core.errors import InputError, listing
from relatum.core.schema import Distinct
from relatum.data import limits
from relatum.data.advice import line
from relatum.data.parsing.headers import canonical
from relatum.data.reading import Reading, factor_column
from relatum.modelling.settings import Dataset, Extra

FOR_EXPORTS = (
    *("columns", "header", "labels", "keep", "sessions", "runs", "people", "items", "options"),
    *("response_is", "click", "unanswered", "repeats", "rt_seconds_below", "ignore", "subfolders"),
)


@dataclass(frozen=True)
class Planning:
    """The settings of the job that writes a task's trial table before anyone has taken it."""

    protocol: ChoiceProtocol
    reading: Reading
    answers: dict[str, list[str]]  # what people may say of themselves, by question


class ChoiceDataset(Dataset, Collecting):
    """A study of any learning task."""

    SOURCES: ClassVar[tuple[str, ...]] = (*Dataset.SOURCES, "collect")

    collect: ChoiceCollect | None = None
    """Source: people who take a choice task in a browser. With `simulate` beside it, simulated
    people take its trials until the first person has finished."""
    extras: Annotated[list[Extra | Literal["experiment"]], Distinct] = Field([])  # type: ignore[assignment]
    """Targets to make, and to show in the report, as part of the default run: `experiment`,
    `evidence`, `impostors`, `recovery` or `power`."""

    @model_validator(mode="before")
    @classmethod
    def _conditions_are_between(cls, given: object) -> object:
        collect = given.get("collect") if isinstance(given, dict) else None
        if isinstance(given, dict) and isinstance(collect, dict) and given.get("between") is None:
            return given | {"between": collect.get("conditions") or None}
        return given

    @model_validator(mode="after")
    def _check_task(self) -> Self:
        if not self.collect:
            if "experiment" in self.extras:
                raise ValueError("the `experiment` extra needs a `collect` source")
        elif given := [key for key in FOR_EXPORTS if getattr(self, key)]:
            raise ValueError(f"{listing(given)} can only be for a `trials` source")
        else:
            spelt = {canonical(it): it for it in self.collect.conditions}
            self.between = self.between and [spelt.get(canonical(it), it) for it in self.between]
        return self

    def protocol(self, seed: int) -> ChoiceProtocol:
        """It reads the table, and refuses a name in the config that would fail once people came."""
        assert self.collect
        keys = self.collect.task_keys()
        protocol = ChoiceProtocol.read(keys, seed, self.sheet, self.decimal)
        factors = set(map(canonical, protocol.table.rows[0].factors))
        if unassigned := [it for it in self.between or () if canonical(it) in factors]:
            raise InputError(
                f"`between` names {listing(unassigned)}, but everyone would get all the rows of "
                f"{keys.task}. To give each person one level, add under `collect`"
                + line("conditions", [*keys.conditions, *unassigned])
            )
        columns = {*factors, *map(canonical, keys.conditions), *COLUMNS, *TAKEN}
        if taken := [it for it in self.collect.questions if canonical(it) in columns]:
            raise InputError(f"collect.questions: {listing(taken)} is a column's name. Rename it.")
        if protocol.trials * self.collect.participants > limits.MOST_ROWS:
            raise InputError(
                f"The trials of {keys.task} for {self.collect.participants:,} people would pass "
                f"the limit of {limits.MOST_ROWS:,} rows."
            )
        return protocol

    def planning(self, protocol: Protocol, reading: Reading) -> Planning:
        """For the task that `protocol` gave."""
        assert self.collect and isinstance(protocol, ChoiceProtocol)
        answers = {"age": list(map(str, range(18, 66))), "gender": ["female", "male"]}
        for name, question in self.collect.questions.items():
            low, high = question.range or (0, 0)
            steps = [f"{low + step * (high - low) / 20:.4f}" for step in range(21)]
            if question.options or question.range:
                answers[name] = question.options or steps
        return Planning(protocol, reading, answers)

    def reading(self) -> Reading:
        """A condition was assigned, so it is no personal detail."""
        conditions = self.collect.conditions if self.collect else []
        assigned = {factor_column(name): dict[str, str]() for name in conditions}
        return super().reading().model_copy(update={"preset_factors": assigned})

    def steps(self) -> list[str]:
        usual = super().steps()
        return [it for it in STEPS if it in usual or (self.collect and STEPS[it].key == "trials")]

    def screening(self) -> Screening:
        return replace(super().screening(), is_fixed=self.collect is not None)
