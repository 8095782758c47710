"""A schedule as the config has it, and as the phases of one point of the grid."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from relatum.adaptation import cell
from relatum.adaptation.design.amounts import Amount, name_in, shown, value_of
from relatum.core.errors import InputError
from relatum.core.schema import Section, as_list, shorthand

MOST_PHASES, MOST_PAIRS = 1000, 100_000
KINDS = ("rule", "to", "mix", "interleave")
INHERITED = ("pairs", "noise", "swap", "feature", "learning_rate", "rate_ratio")
NEEDS = {"start": "to", "shares": "mix", "every": "interleave"}
Point = Mapping[str, Any]  # the grid's values, and the experiment's settings


class Phase(Section):
    """A phase as the config has it, whose numbers may be grid names."""

    rule: Amount | None = None
    """A steady rule from -1 to 1. Here and below, a number may also be a grid name or a multiple
    of one, such as `-alpha`, `0.5*alpha` or `alpha/2`."""
    to: Amount | None = None
    """The rule at which a ramp ends, and under which it is tested."""
    start: Amount | None = Field(None, alias="from")
    """The rule at which that ramp starts. Default: the rule of the phase before."""
    mix: list[Amount] | None = Field(None, min_length=2, max_length=100)
    """Rules of which each pair gets one at random. The phase is tested under their mean."""
    shares: list[Amount] | None = None
    """How often each rule of `mix` comes. The last may be left out. Default: equally often."""
    interleave: list[Amount] | None = Field(None, min_length=2, max_length=100)
    """Rules that take turns. The phase is tested under their mean."""
    every: Amount | None = None
    """Pairs in each such turn. Default: 1."""
    pairs: Amount | None = None
    """Training pairs in this phase. Default: the experiment's `pairs`."""
    noise: Amount | None = None
    """The SD of normal noise on each training pair's rule."""
    swap: Amount | None = None
    """The chance that a training pair comes in the wrong order."""
    feature: str | None = None
    """The predictive feature in this phase alone."""
    learning_rate: Amount | None = None
    """The rate in this phase alone."""
    rate_ratio: Amount | None = None
    """The encoder's rate over that of θ, in this phase alone. 0 leaves only θ to learn."""

    _from_rule_alone = shorthand("rule")

    @model_validator(mode="after")
    def _check(self) -> Self:
        kinds = [key for key in (*KINDS, "phases") if getattr(self, key, None) is not None]
        if len(kinds) != 1:
            found = f", not {' and '.join(kinds)}" if kinds else ""
            raise ValueError(f"a phase needs one of `rule`, `to`, `mix` and `interleave`{found}")
        for key, needed in NEEDS.items():
            if getattr(self, key) is not None and needed not in kinds:
                raise ValueError(f"`{Phase.model_fields[key].alias or key}` needs `{needed}`")
        if self.shares is not None and len(self.mix or []) - len(self.shares) not in (0, 1):
            raise ValueError("`shares` needs a number for each rule of `mix`, or for all but one")
        return self

    def rules(self) -> list[float | str]:
        found = (self.rule, self.start, self.to, *(self.mix or self.interleave or []))
        return [each for each in found if each is not None]

    def names(self) -> list[str]:
        others = (getattr(self, key) for key in (*INHERITED, "every") if key != "feature")
        return list(filter(None, map(name_in, (*self.rules(), *(self.shares or []), *others))))

    def at(self, point: Point, before: float | None) -> cell.Phase:
        def within(key: str, low: float, high: float, whole: bool = False) -> float | None:
            amount = getattr(self, key)
            return None if amount is None else _within(key, amount, point, low, high, whole)

        rules = [_rule(each, point) for each in self.rules()]
        rule, start, mixed, shares = rules[-1], None, tuple[float, ...](), self._shares(point)
        if self.to is not None:
            if self.start is None and before is None:
                raise ValueError("a ramp in the first phase needs `from`")
            start = before if self.start is None else rules[0]
        elif self.rule is None:
            mixed, weights = tuple(rules), shares or [1 / len(rules)] * len(rules)
            rule = round(sum(a * b for a, b in zip(rules, weights, strict=True)), 12) + 0.0
        rate, pairs = within("learning_rate", 0, 1e9), within("pairs", 0, MOST_PAIRS, whole=True)
        if rate == 0:
            raise ValueError("a phase's learning_rate must be above 0")
        variation = cell.Variation(
            start=start,
            rules=mixed,
            shares=shares,
            every=int(within("every", 1, MOST_PAIRS, whole=True) or 1),
            noise=within("noise", 0, 2) or 0.0,
            swap=within("swap", 0, 1) or 0.0,
            feature=self.feature if self.feature != point.get("feature") else None,
            learning_rate=rate,
            rate_ratio=within("rate_ratio", 0, 1e9),
        )
        return cell.Phase(rule, int(point["pairs"] if pairs is None else pairs), variation)

    def _shares(self, point: Point) -> tuple[float, ...]:
        if self.mix is None:
            return ()
        shares = [
            _within("share", it, point, 0, 1e9) for it in self.shares or [1.0] * len(self.mix)
        ]
        if len(shares) < len(self.mix):
            shares.append(round(1 - sum(shares), 12))
        if shares[-1] < 0 or not sum(shares):
            raise ValueError(
                "the `shares` of a mix must leave a share to each rule, and not all be 0"
            )
        return tuple(each / sum(shares) for each in shares)

    def __str__(self) -> str:
        if self.to is not None:
            start = "" if self.start is None else f" from {shown(self.start)}"
            return f"ramp{start} to {shown(self.to)}"
        joint = " or " if self.mix else " / "
        return joint.join(map(shown, self.rules()))


class ScheduleEntry(Phase):
    """A phase, or some phases with the keys that they share."""

    repeat: Amount | None = None
    """How many times this phase, or these `phases`, are gone through."""
    phases: list[Phase] | None = Field(None, min_length=1, max_length=100)
    """Phases to repeat. They inherit `pairs` and the keys below it from this entry."""

    def parts(self) -> list[Phase]:
        return [
            each.model_copy(
                update={key: getattr(self, key) for key in INHERITED if getattr(each, key) is None}
            )
            for each in self.phases or [self]
        ]

    def times(self, point: Point) -> int:
        amount = 1.0 if self.repeat is None else self.repeat
        return int(_within("repeat", amount, point, 1, MOST_PHASES, whole=True))

    def __str__(self) -> str:
        text = " → ".join(map(str, self.phases)) if self.phases else super().__str__()
        return text if self.repeat is None else f"({text}) × {shown(self.repeat)}"


def _rule(amount: float | str, point: Point) -> float:
    if -1 <= (rule := value_of(amount, point)) <= 1:
        return rule
    if name := name_in(amount):
        makes = "" if abs(rule) == abs(point[name]) else f", which makes {amount} {rule:g}"
        raise ValueError(f"grid.{name} has {point[name]}{makes}, but a rule lies between -1 and 1")
    raise ValueError(f"a rule lies between -1 and 1, and {rule:g} does not")


def _within(
    key: str, amount: float | str, point: Point, low: float, high: float, whole: bool = False
) -> float:
    value = value_of(amount, point)
    if low <= value <= high and (value.is_integer() or not whole):
        return value
    limits = f"from {low:,g}" + (f" to {high:,g}" if high < 1e9 else "")
    source = f", as {amount} gives" if isinstance(amount, str) else ""
    kind = "whole number" if whole else "number"
    raise ValueError(f"`{key}` must be a {kind} {limits}, not {value:g}{source}")


def parts_of(schedule: Sequence[ScheduleEntry]) -> Iterator[Phase]:
    """A schedule's phases, without their repeats."""
    return (part for entry in schedule for part in entry.parts())


def phases_at(
    schedule: Sequence[ScheduleEntry], point: Point, before: Sequence[cell.Phase] = ()
) -> tuple[cell.Phase, ...]:
    """The phases `before`, and then a schedule's at one point of the grid."""
    phases = list(before)
    for entry in schedule:
        for part in entry.parts() * entry.times(point):
            phases.append(part.at(point, phases[-1].rule if phases else None))
            if len(phases) > MOST_PHASES:
                raise ValueError(f"a schedule may have {MOST_PHASES:,} phases, and this has more")
    return tuple(phases)


class Continuation(Section):
    """Phases that a notebook adds."""

    schedule: Annotated[list[ScheduleEntry], BeforeValidator(as_list), Field(min_length=1)]

    def after(self, phases: Sequence[cell.Phase], point: Point) -> tuple[cell.Phase, ...]:
        try:
            return phases_at(self.schedule, point, phases)
        except KeyError as error:
            raise InputError(f"The schedule names {error}, which this cell's grid lacks.") from None
        except ValueError as error:
            raise InputError(f"The schedule cannot be used: {error}.") from None


def in_words(schedule: Sequence[ScheduleEntry], most: int = 6) -> str:
    """A schedule as in "alpha → -alpha"."""
    rest = f" → … ({len(schedule)} in all)" if len(schedule) > most else ""
    return " → ".join(map(str, schedule[:most])) + rest
