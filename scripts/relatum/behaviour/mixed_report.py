"""The mixed logistic regressions in words and tables, for the page and the console."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.behaviour.effects import dependence, direction
from relatum.behaviour.results import Results
from relatum.report import apa
from relatum.report.display import counted, decimals, effect_name, joined, words
from relatum.report.section import Question, Section, Table
from relatum.report.tables import Columns, shown
from relatum.stats.formula import INTERCEPT, UNSCALED
from relatum.stats.mixed import ODDS

FEW = 20  # people, below which Wald's tests reject too often
METHODS = (
    "Mixed logistic regressions of single trials were fitted by the Laplace approximation, with "
    "relatum and its library glmm (Lenartowicz, 2026). Factors had sum contrasts, and effects had "
    "type III Wald tests."
)
SHOWN: dict[str, tuple[str, Columns]] = {
    "tests": (
        "type III Wald tests",
        {
            "name": "Model",
            "effect": "Effect",
            "statistic": "χ²",
            "df": "df",
            "p": "p",
            "odds": "Odds ratio",
            "contrast": "Comparing",
        },
    ),
    "coefficients": (
        "coefficients, in log odds",
        {
            "name": "Model",
            "term": "Term",
            "level": "Level",
            ("estimate", "ci_low", "ci_high"): "Estimate [95% CI]",
            "se": "SE",
            "z": "z",
            "p": "p",
            "odds_ratio": "Exp(estimate)",
        },
    ),
    "random": (
        "random effects",
        {
            "name": "Model",
            "group": "Group",
            "term": "Term",
            "other": "With",
            "variance": "Variance",
            "sd": "SD",
            "correlation": "Correlation",
        },
    ),
}


def shortcomings(model: Any) -> Iterator[str]:
    """What a reader of one row of models.csv must know."""
    subject = f"The mixed model `{model.name}`"
    if model.status not in ("ok", "singular"):
        yield f"{subject} gives no test ({model.status}), since {model.reason}."
        return
    if model.status == "singular":
        yield (
            f"{subject} is a singular fit: {model.reason}. You can report it, if you say so. To "
            "check its conclusions, copy its formula under `mixed_models` in the config, with `||` "
            "for `|` or without the random effect whose SD is smallest."
        )
    if model.without_slope == INTERCEPT:
        yield f"{subject} has no `(1 | participant)`, so its p values are likely too small."
    elif pd.notna(model.without_slope) and model.without_slope:
        yield (
            f"{subject} has no random slope by participant for {model.without_slope}. If people "
            "differ in that effect, its p is too small."
        )
    if model.n_missing:
        yield f"{subject} leaves out {counted(int(model.n_missing), 'trial')} with a missing value."


def _odds(row: Any) -> str:
    return apa.estimates(pd.DataFrame([[getattr(row, it) for it in ODDS]])).iloc[0]


def shown_tables(table: Callable[[str], pd.DataFrame]) -> Iterator[Table]:
    """The tests, coefficients and random effects for a reader, given each `table` by its name."""
    for name, (title, columns) in SHOWN.items():
        rows = table(name)
        if name == "tests":
            rows = rows.assign(odds=[_odds(it) for it in rows.itertuples()])
        yield Table(f"Mixed models: {title}", shown(rows, columns), f"mixed/{name}.csv")


def wald_sentence(row: Any) -> Markup:
    """One row of tests.csv as a paper would give it."""
    size = ""
    if pd.notna(row.odds_ratio):
        size = f", odds ratio {_odds(row)}, {row.contrast}"
    kind = "linear effect" if _is_linear(row) else "effect"
    return Markup("The {} of {} was {}significant, χ²({}) = {}, {}{}.").format(
        *("interaction" if ":" in row.effect else kind, _effect(row)),
        *("" if row.p < 0.05 else "not ", row.df, decimals(row.statistic), apa.p_phrase(row.p)),
        size,
    )


def _is_linear(row: Any) -> bool:
    return str(row.contrast).startswith("per ")


def _plain(term: str) -> str:
    """With the bare names of its columns."""
    name = term.replace(UNSCALED, "")
    return re.sub(r"(?<![\w.(])(?:scale|factor)\(([^()]*)\)", r"\1", name).replace("`", "")


def _effect(row: Any) -> str:
    return effect_name(_plain(row.effect)) + ("" if pd.isna(row.at) else f" (at {row.at})")


def _speed(results: Results) -> str:
    """On what the design's trend depended, where the ANOVA does not test that column."""
    about, tests, slopes = results.about, results["mixed/tests"], results["mixed/coefficients"]
    for along in (about.name(it) for it in about.curves if it not in about.within):
        effects, directions = {}, {}
        for row in tests.itertuples():
            *others, last = _plain(row.effect).split(":")
            if last == along and len(others) == 1:
                effects[others[0]] = row.p < 0.05
                factor, _, trend = row.effect.rpartition(":")
                contrast = "".join(tests.loc[tests["effect"] == factor, "contrast"].dropna())
                if len(levels := contrast.removeprefix("for ").split(" against ")) == 2:
                    gain = slopes.set_index("term")["estimate"][f"{factor}1:{trend}"]
                    directions[others[0]] = direction("faster", levels, gain)
        if effects:
            subject = f"The speed of learning, as the trend over {words(along)} in single trials,"
            return dependence(subject, effects, directions)
    return ""


def _covariates(results: Results) -> dict[str, Any]:
    """The row of tests.csv for each covariate that a regression has."""
    names = {results.about.name(it) for it in results.about.covariates}
    rows = results["mixed/tests"].itertuples()
    return {name: it for it in rows if (name := _plain(it.effect)) in names and _is_linear(it)}


def _adjusted(results: Results) -> str:
    """What the design's model found of the covariates, which the ANOVA leaves out."""
    rows, measure = _covariates(results), "accuracy" if results.about.has_targets else "reward"
    directions = {
        name: f"{'higher' if it.odds_ratio > 1 else 'lower'} with more {words(name)}"
        for name, it in rows.items()
    }
    effects = {name: it.p < 0.05 for name, it in rows.items()}
    subject = f"In a regression on single trials, {measure}"
    return dependence(subject, effects, directions) if rows else ""


def _summary(tests: pd.DataFrame) -> str:
    found = joined(_effect(it) for it in tests.itertuples() if it.p < 0.05)
    others = joined((_effect(it) for it in tests.itertuples() if it.p >= 0.05), "or")
    if not found:
        return f"found no significant effect of {others}" if others else "has no effect to test"
    return f"found a significant effect of {found}" + (f", and none of {others}" if others else "")


def report(results: Results, section: Section) -> None:
    """Add each model's tests. Those that the config asks for go to the top of the page."""
    question = Question("What does a regression on single trials say?", [])
    explained: list[str] = []
    for model in results["mixed/models"].itertuples():
        if model.status == "skipped":
            section.questions[0].notes += shortcomings(model)
            continue
        question.doubts += shortcomings(model)
        if model.status not in ("ok", "singular"):
            question.answer.append(f"The model `{model.formula}` gives no test.")
            continue
        tests = results["mixed/tests"][lambda it, name=model.name: it["name"] == name]
        question.answer.append(f"The mixed-effects regression `{model.name}` {_summary(tests)}.")
        who = counted(int(model.n_people), f"{'simulated ' * results.about.simulated}participant")
        opening = Markup("We fitted a mixed logistic regression, <code>{}</code>, to {} of {}.{}{}")
        opening = opening.format(
            *(model.formula, counted(int(model.n_trials), "trial"), who),
            "" if model.outcome.endswith(" = 1") else f" Its odds are those of {model.outcome}.",
            " The fit was singular." * (model.status == "singular"),
        )
        question.sentences.append(
            Markup(" ").join([opening, *map(wald_sentence, tests.itertuples())])
        )
        if trends := [_effect(it) for it in tests.itertuples() if _is_linear(it)]:
            explained.append(
                f"For {joined(trends)} it tests only the linear trend: a straight line through all "
                "the points, which a dip or a peak can tilt either way."
            )
        if tests["at"].notna().any():
            question.doubts.append(
                "An effect that interacts with a number is tested where that number is 0. Put the "
                "number in `scale()` to test the effect at its mean."
            )
        if model.n_people < FEW:
            question.doubts.append(f"With fewer than {FEW} people, Wald's p tends to be too small.")
    if not question.answer:
        return
    findings = " ".join(question.answer)
    question.answer += [
        "This analyses single trials where the ANOVA analyses each person's means, so their p "
        "values differ.",
        *dict.fromkeys(explained),
        "Quote the analysis that you planned.",
    ]
    question.doubts = list(dict.fromkeys(question.doubts))
    if results.dataset.mixed_models:
        question.finding = findings
    else:
        question.finding = f"{_speed(results)} {_adjusted(results)}".strip()
        question.answer[:0] = filter(None, [question.finding])
        question.notes.append(
            "relatum made this formula from the design. Give your own under `mixed_models`."
        )
    question.notes.append("A factor's coefficient compares its level with the mean of all levels.")
    question.tables += shown_tables(lambda name: results[f"mixed/{name}"])
    section.questions.insert(1, question)
    section.methods.append([METHODS])
    if names := joined(map(words, _covariates(results))):
        section.methods[-1].append(f"We adjusted for {names} in the regression on single trials.")
