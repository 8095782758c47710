"""The step that fits mixed logistic regressions to single trials."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.behaviour.effects import dependence, direction
from relatum.behaviour.results import Results
from relatum.behaviour.scores import ordered
from relatum.behaviour.settings import USUAL_MODEL, Regressing
from relatum.behaviour.usual_formula import usual_formula
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.stored import write_text
from relatum.core.tables import Tables
from relatum.data import scoring
from relatum.data.advice import flow
from relatum.data.cells import one_spelling, plain_number, respelt
from relatum.data.files import read_inputs, write_outputs
from relatum.data.import_log import NOTE
from relatum.data.info import DatasetInfo
from relatum.report import apa
from relatum.report.display import counted, decimals, effect_name, joined, words
from relatum.report.section import Question, Section, Table
from relatum.report.tables import Columns, shown
from relatum.stats.contrasts import is_factor
from relatum.stats.formula import INTERCEPT, UNSCALED, Formula, parse, term_name
from relatum.stats.mixed import COLUMNS, ODDS, Fit, Regression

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


def regression_trials(
    trials: pd.DataFrame, people: pd.DataFrame, about: DatasetInfo
) -> pd.DataFrame:
    """The answerable trials of those who were kept, with `correct`. A column of numbers stays
    numbers, unless it is an id or a between factor. Any other is a factor."""
    kept = people.loc[people["status"] == "kept", "participant"]
    table = trials.drop(columns="correct", errors="ignore")
    if about.has_targets:
        is_correct = pd.Series(scoring.is_correct(trials), trials.index, float)
        table["correct"] = is_correct.where(scoring.is_scored(trials))
    if about.block_names:
        table["block"] = pd.Categorical(table["block_name"], about.block_names)
    table = table[table["participant"].isin(kept) & (table["kind"] != "observe")]
    for name in table.select_dtypes("str"):
        column = table[name]
        if name in about.words:
            column = respelt(column.fillna(""), one_spelling(column)).replace("", None)
        numbers = pd.to_numeric(column.astype("category").map(plain_number, "ignore"), "coerce")
        is_label = name in ("participant", "item", *about.factors)
        is_numbers = numbers.count() == column.count() and not is_label
        table[name] = numbers if is_numbers else pd.Categorical(column, ordered(column))
    return table


@dataclass
class Planned:
    """A model with its trials, or with why it cannot be fitted."""

    name: str
    formula: str = ""
    regression: Regression | None = None
    skipped: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # for its row of models.csv


def plan(name: str, text: str, table: pd.DataFrame) -> Planned:
    """`table` has the formula's columns under its names for them."""
    formula = parse(text)
    rows = table.dropna(subset=formula.columns())
    if rows.empty:
        cause = "no trial has a value in each of its columns" if len(table) else "no trial is left"
        return Planned(name, text, skipped=cause)
    regression = Regression(formula, rows)
    facts = {"outcome": f"{formula.outcome} = {regression.success}", "n_trials": len(rows)}
    facts["n_missing"] = table[formula.outcome.column].count() - len(rows)
    if "participant" in rows:
        facts["n_people"] = rows["participant"].nunique()
        facts["without_slope"] = ", ".join(_without_slope(formula, rows))
    return Planned(name, text, regression, facts=facts)


def _without_slope(formula: Formula, rows: pd.DataFrame) -> Iterator[str]:
    """The terms that are taken to be alike in all people: those that change within people and have
    no random slope, or the intercept if it has no random effect."""
    varies = rows.groupby("participant")[formula.columns()].nunique().max() > 1
    covered = [
        {it.column for it in (*group, *term) if varies[it.column]}
        for group, terms, _ in formula.random
        if rows.groupby([it.column for it in group])["participant"].nunique().max() == 1
        for term in terms
    ]
    if not covered and rows["participant"].nunique() > 1:
        yield INTERCEPT
        return
    for term in formula.fixed:
        if (own := {it.column for it in term if varies[it.column]}) and own not in covered:
            yield term_name(term)


def _named(
    trials: pd.DataFrame, text: str, columns: dict[str, str], about: DatasetInfo
) -> pd.DataFrame:
    """The trials that a formula is about, with its columns under its names. Those of a test
    count only if it names `kind`, or if there are no others."""
    formula = parse(text)
    own = {name: columns.get(name, name) for name in formula.columns()}
    if absent := [name for name, column in own.items() if column not in trials]:
        raise InputError(f"these trials have no column {listing(absent)}. Name it under `columns`")
    if "kind" not in own.values() and (trials["kind"] == "choice").any():
        trials = trials[trials["kind"] == "choice"]
    table = trials[["participant"]].assign(**{name: trials[it] for name, it in own.items()})
    is_personal = table.groupby("participant")[formula.columns()].nunique().max() < 2
    factors = {
        it.column
        for term in chain(formula.fixed, *(each.terms for each in formula.random))
        for it in term
        if is_factor(table[it.column]) or (is_personal[it.column] and "factor(" in str(it))
    }
    for name in factors - {it for it in own if own[it] in (*about.between, *about.within)}:
        # The report is made to be sent, and one person's own level may be their id or their age.
        # The design's factors have their own guard, in `SharedTables`.
        if (table.groupby(name)["participant"].nunique() == 1).any():
            levels = table[name].astype("category").cat
            table[name] = levels.rename_categories(
                [f"level {i + 1}" for i in range(len(levels.categories))]
            )
    return table


def plans(given: Tables, about: DatasetInfo, settings: Regressing) -> Iterator[Planned]:
    """The config's models, or else the design's, which is skipped rather than refused."""
    trials = regression_trials(given["trials"], given["participants"], about)
    for name, text in (settings.formulas or {}).items():
        try:
            yield plan(name, text, _named(trials, text, settings.columns, about))
        except InputError as error:
            raise InputError(f"The mixed model `{text}` cannot be fitted: {error}.") from None
    if settings.formulas is None:
        is_choice, columns = trials["kind"] == "choice", {about.name(it): it for it in about.names}
        try:
            text = usual_formula(trials[is_choice] if is_choice.any() else trials, about)
            yield plan(USUAL_MODEL, text, _named(trials, text, columns, about))
        except (InputError, ValueError) as error:  # the second, for a name that no formula can hold
            yield Planned(USUAL_MODEL, skipped=str(error))


def mixed_tables(planned: list[Planned]) -> Tables:
    """`models` has a row for each. The other tables have only those whose fit holds."""
    fits = [it.regression.fit() if it.regression else Fit("skipped", it.skipped) for it in planned]
    models = pd.DataFrame(
        {"name": it.name, "formula": it.formula, "status": fit.status, "reason": fit.reason}
        | {"log_likelihood": fit.log_likelihood, "aic": fit.aic}
        | it.facts
        for it, fit in zip(planned, fits, strict=True)
    )
    counts = ["n_people", "n_trials", "n_missing"]
    models = models.reindex(columns=[*models.columns[:6], "outcome", *counts, "without_slope"])
    tables = {"models": models.astype(dict.fromkeys(counts, "Int64"))}
    for table, columns in COLUMNS.items():
        rows = [
            {"name": it.name} | row
            for it, fit in zip(planned, fits, strict=True)
            for row in fit.rows.get(table, ())
        ]
        tables[table] = pd.DataFrame(rows, columns=["name", *columns])
    return tables


def formula_lines(planned: Iterable[Planned], settings: Regressing) -> Iterator[str]:
    """For the console. The design's model is given as lines of a config."""
    for it in planned:
        if it.skipped:
            yield f"The mixed model `{it.name}` is skipped, since {it.skipped}."
        elif settings.formulas is None:
            yield "The design's mixed model, to copy into the config and edit:"
            yield from ("    mixed_models:", f"      {it.name}: {flow(it.formula)}")
        else:
            yield f"Mixed model {it.name}, of {it.facts['n_trials']:,} trials: {it.formula}"


def main(job: Job, settings: Regressing) -> None:
    """Write the tables in mixed/, and the console's lines on them."""
    given, about = read_inputs(job)
    tables = mixed_tables(planned := list(plans(given, about, settings)))
    write_outputs(job, tables, about.simulated)
    fitted = tables["models"].query("status != 'skipped'").itertuples()
    notes = [NOTE + each for model in fitted for each in shortcomings(model)]
    write_text(
        job.output("formulas.txt"), "\n".join([*formula_lines(planned, settings), *notes, ""])
    )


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
