"""Formulas in the notation of lme4. They are parsed, and never run as code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from relatum.core.errors import listing

FUNCTIONS = ("scale", "log", "log2", "log10", "sqrt", "factor", "as.factor", "as.numeric", "I")
NAME, NUMBER = re.compile(r"[^\W\d][\w.]*"), re.compile(r"\d*\.?\d+")
TOKEN = re.compile(rf"{NAME.pattern}|`[^`]+`|{NUMBER.pattern}|\|\||\S")
LONGEST, MOST_BRACKETS, MOST_TERMS = 1000, 50, 200
INTERCEPT, UNSCALED = "(Intercept)", ", scale = FALSE"
OPERATORS = {"+": " + ", "-": " - ", "*": " * ", "/": "/", "^": "^"}  # as R prints them


class Variable(NamedTuple):
    """A column, after some functions. Among them, `^2` or `+1` is arithmetic, and `centre` is
    `scale(x, scale = FALSE)`."""

    column: str
    functions: tuple[str, ...] = ()  # the innermost first

    @property
    def last(self) -> str:
        """Its outermost function, if any."""
        return "".join(self.functions[-1:])

    def __str__(self) -> str:
        text = quoted(self.column)
        for each in self.functions:
            if each[0] in OPERATORS:
                text += OPERATORS[each[0]] + each[1:]
            else:
                text = f"scale({text}{UNSCALED})" if each == "centre" else f"{each}({text})"
        return text


Term = tuple[Variable, ...]  # their interaction. With none, it is the intercept


class Random(NamedTuple):
    """`(terms | group)`, or with `||` if they are not correlated."""

    group: Term
    terms: list[Term]
    is_correlated: bool


@dataclass(frozen=True)
class Formula:
    """`outcome ~ fixed + (terms | group)`, with its terms written out in R's order."""

    outcome: Variable
    fixed: list[Term]
    random: list[Random]

    def variables(self) -> list[Variable]:
        """Those on the right."""
        terms = [*self.fixed, *(it for each in self.random for it in (*each.terms, each.group))]
        return list(dict.fromkeys(it for term in terms for it in term))

    def columns(self) -> list[str]:
        """Those that it names, the outcome first."""
        return list(dict.fromkeys(it.column for it in (self.outcome, *self.variables())))


def quoted(column: str) -> str:
    """A column's name as a formula must have it."""
    return column if NAME.fullmatch(column) else f"`{column}`"


def term_name(term: Term) -> str:
    """As R names it."""
    return ":".join(map(str, term)) or INTERCEPT


def parse(text: str) -> Formula:
    """Raises ValueError with the cause."""
    if len(text) > LONGEST or text.count("(") > MOST_BRACKETS:
        raise ValueError(f"a formula may have {LONGEST:,} characters and {MOST_BRACKETS} brackets")
    return _Parser(text).formula()


def _distinct(terms: Iterable[Term]) -> list[Term]:
    """`a:b` is `b:a`."""
    found: dict[frozenset[Variable], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
        if len(found) > MOST_TERMS:
            raise ValueError(f"a formula may have {MOST_TERMS} terms")
    return list(found.values())


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    return _distinct(a + b for a in left for b in right)


class _Parser:
    """Each method reads the operators that bind more tightly than those of the one before."""

    def __init__(self, text: str) -> None:
        self.tokens = TOKEN.findall(text)[::-1]
        self.random: list[Random] = []
        self.order: list[Variable] = []  # as they first appear

    def _take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else ""

    def _refuse(self, wanted: str) -> NoReturn:
        rest = " ".join(self.tokens[::-1])
        raise ValueError(
            f"expected {wanted} " + (f"before {rest[:30]!r}" if rest else "at the end")
        )

    def _expect(self, token: str) -> None:
        if not self._take(token):
            self._refuse(f"`{token}`")

    def formula(self) -> Formula:
        outcome = self._variable()
        self._expect("~")
        fixed = self._in_order(self._sum([()]))
        if self.tokens:
            self._refuse("the formula alone, which ends" if self.tokens[-1] == "," else "`+`")
        if not fixed:
            raise ValueError("it needs an intercept or another fixed term")
        if not self.random:
            raise ValueError(
                "it has no random effect, and so takes each trial for another person's. Add "
                "`+ (1 | participant)`"
            )
        if outcome.functions or outcome.column in (it.column for it in self.order[1:]):
            raise ValueError("the outcome must be a plain column, and on the left only")
        random = [it._replace(terms=self._in_order(it.terms)) for it in self.random]
        return Formula(outcome, fixed, random)

    def _in_order(self, terms: list[Term]) -> list[Term]:
        return sorted((tuple(sorted(it, key=self.order.index)) for it in terms), key=len)

    def _sum(self, terms: list[Term]) -> list[Term]:
        sign = self._take("+", "-") or "+"
        while sign:
            if self._take("0"):
                sign, given = "-" if sign == "+" else "+", list[Term]([()])
            else:
                given = self._product()
            if sign == "+":
                terms = _distinct([*terms, *given])
            else:
                terms = [it for it in terms if set(it) not in map(set, given)]
            sign = self._take("+", "-")
        return terms

    def _product(self) -> list[Term]:
        terms = self._interaction()
        while operator := self._take("*", "/"):
            right = self._interaction()
            if operator == "*":
                terms = _distinct([*terms, *right, *_crossed(terms, right)])
            else:
                terms = _distinct([*terms, *_crossed([sum(terms, ())], right)])
        return terms

    def _interaction(self) -> list[Term]:
        terms = self._power()
        while self._take(":"):
            terms = _crossed(terms, self._power())
        return terms

    def _power(self) -> list[Term]:
        terms = single = self._atom()
        if self._take("^"):
            if len(single) == 1:
                name = term_name(single[0])
                raise ValueError(f"`^` crosses terms. For a square, write `I({name}^2)`")
            for _ in range(self._degree() - 1):
                terms = _distinct([*terms, *_crossed(terms, single)])
        return terms

    def _degree(self) -> int:
        return int(self._take(*"123456789") or self._refuse("a number from 1 to 9"))

    def _atom(self) -> list[Term]:
        if self._take("1"):
            return [()]
        if not self._take("("):
            return [(self._variable(),)]
        before = self.tokens.copy()
        terms = self._sum([])
        if self._take("|", "||"):  # which implies an intercept, so read it again with one
            self.tokens = before
            self._random(self._sum([()]))
            terms = []
        self._expect(")")
        return terms

    def _random(self, terms: list[Term]) -> None:
        if not (bar := self._take("|", "||")) or not terms:
            self._refuse("a random term")
        for group in self._product():
            earlier = [
                set(it) for own in self.random if {*own.group} == {*group} for it in own.terms
            ]
            if not group or any(set(it) in earlier for it in terms):
                raise ValueError(
                    "give a group each random effect once, as in `(1 | group) + (0 + x | group)`"
                )
            self.random.append(Random(group, terms, bar == "|"))

    def _variable(self) -> Variable:
        self.order.append(found := self._call())
        return found

    def _call(self) -> Variable:
        name = self.tokens[-1] if self.tokens else ""
        if not (NAME.fullmatch(name) or (len(name) > 2 and name[0] == "`")):
            self._refuse("a column's name")
        self.tokens.pop()
        if not self._take("("):
            return Variable(name.strip("`"))
        if name not in FUNCTIONS:
            advice = ". For a curve, write `scale(x) + I(scale(x)^2)`" * (name == "poly")
            raise ValueError(
                f"`{name}` is none of its functions, which are {listing(FUNCTIONS, 10)}{advice}"
            )
        inner, steps = self._call(), []
        if operator := self._take(*OPERATORS):
            if not (self.tokens and NUMBER.fullmatch(self.tokens[-1])):
                self._refuse("a number")
            steps = [operator + self.tokens.pop()]
        while name in ("scale", "centre") and self._take(","):
            option = self._take("center", "scale") or self._refuse("`center =` or `scale =`")
            self._expect("=")
            if option == "scale" and self._take("FALSE", "F"):
                name = "centre"
            elif not self._take("TRUE", "T"):
                self._refuse("`TRUE`")
        self._expect(")")
        return Variable(inner.column, (*inner.functions, *steps, name))
