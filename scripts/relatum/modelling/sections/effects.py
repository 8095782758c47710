"""What a model's parameters depend on."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.modelling.display import in_units, shown_effects
from relatum.modelling.evidence.regression import DESIGN
from relatum.modelling.sections.results import ModelResults, verdicts_in
from relatum.report.display import (
    contrast_name,
    counted,
    decimals,
    effect_name,
    joined,
    p_relation,
    words,
)
from relatum.report.section import Question, Table
from relatum.report.tables import with_interval

DEPENDS = {
    True: ("clearly depends", "clearly depend"),
    False: ("does not clearly depend", "do not clearly depend"),
}


def _credible(cell: str) -> str:
    return cell.replace(" [", ", 95% CrI [")


def _interval(*values: float) -> str:
    return _credible(with_interval(pd.DataFrame([values]), 2).iloc[0])


def _subject(row: Any) -> str:
    return f"{effect_name(row.term)} on {row.parameter}"


def sentence(row: Any) -> Markup:
    """One effect, as a paper would give it."""
    kind = "interaction" if ":" in row.term else "effect"
    contrast = f" ({contrast_name(row.contrast)})" if pd.notna(row.contrast) else ""
    subject = f"the {kind} of {_subject(row)}{contrast}"
    if row.status != "ok":
        return Markup("In {}, {} has no estimate, since {}.").format(row.model, subject, row.reason)
    who = f"Among those who follow {row.model} (about {decimals(row.n, 0)} people)"
    if row.among == "everyone":
        who = f"With {row.model} fitted to all {decimals(row.n, 0)} people"
    return Markup(
        "{}, {} was {} on the logit scale, <i>P</i>({}) {}. In the parameter's units that is {}."
    ).format(
        who,
        subject,
        _interval(row.estimate, row.ci_low, row.ci_high),
        "positive" if row.estimate > 0 else "negative",
        p_relation(row.probability_sign),
        _credible(in_units(row)),
    )


def _is_clear(rows: pd.DataFrame, prefix: str = "") -> pd.Series:
    return (rows[f"{prefix}ci_low"] > 0) | (rows[f"{prefix}ci_high"] < 0)


def _answer(model: str, rows: pd.DataFrame) -> str:
    held = rows[rows["status"] == "ok"]
    is_clear = _is_clear(held).groupby([held["term"], held["parameter"]], sort=False).any()
    parts = [
        f"{joined(f'`{it}`' for _, it in own.index)} {form[len(own) > 1]} on "
        f"{effect_name(words(term))}"
        for wanted, form in DEPENDS.items()
        for term, own in is_clear[is_clear == wanted].groupby(level="term", sort=False)
    ]
    if not parts:
        return f"In the model `{model}`, no effect has an estimate."
    return f"Among the parameters of the model `{model}`, {'; '.join(parts)}."


def question(results: ModelResults) -> Question:
    """The effects that the config asks for."""
    table, design = results["evidence/effects"], DESIGN.read(results.folder / "samples/design.json")
    answer = [_answer(str(model), rows) for model, rows in table.groupby("model", sort=False)]
    both = table[(table["status"] == "ok") & (table["alone_status"] == "ok")]
    doubts = [
        f"If everyone is taken to follow {it.model}, the effect of {_subject(it)} "
        f"({contrast_name(it.contrast)}) is "
        f"{_interval(it.alone_estimate, it.alone_ci_low, it.alone_ci_high)}."
        for it in both[_is_clear(both) != _is_clear(both, "alone_")].itertuples()
    ]
    if results["fits"]["model"].nunique() > 1:
        doubts += [
            f"Too few people clearly follow `{it}` to be described apart, so its effects are "
            "those if everyone followed it."
            for it in table.loc[table["among"] == "everyone", "model"].unique()
        ]
    if design.incomplete:
        doubts.append(
            f"The hierarchical model, with its model frequencies, leaves out "
            f"{counted(design.incomplete, 'person', 'people')} with no value of a covariate or "
            "factor in `effects`."
        )
    left_out = [
        f"{it.subject} was left out, so it has no effects. {it.detail}"
        for it in verdicts_in(results["verdicts"])
        if it.verdict == "left out" and it.subject in results.dataset.effects
    ]
    return Question(
        "What do the models' parameters depend on?",
        [*answer, *left_out] or ["No model in `effects` could be fitted to anyone who was kept."],
        sentences=[sentence(row) for row in table.itertuples()],
        doubts=doubts,
        terms={
            "a clear effect": "One whose 95% credible interval leaves out 0. By chance, that "
            "happens to one null effect in twenty.",
        },
        figures=["effects"] if table["difference"].notna().any() else [],
        tables=[Table("Effects on the parameters", shown_effects(table), "evidence/effects.csv")],
        finding=" ".join(answer),
    )
