"""What a model's parameters depend on."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from relatum.modelling.display import shown_effects
from relatum.modelling.evidence.regression import DESIGN
from relatum.modelling.sections.results import ModelResults, verdicts_in
from relatum.report.display import counted, decimals, effect_name, joined, p_relation
from relatum.report.section import Question, Table
from relatum.report.tables import places_for, with_interval


def _interval(*values: float, places: int | None = None) -> str:
    text = with_interval(pd.DataFrame([values]), places).iloc[0]
    return text.replace(" [", ", 95% CrI [")


def _subject(row: Any) -> str:
    return f"{effect_name(row.term)} on {row.parameter}"


def sentence(row: Any) -> Markup:
    """One effect, as a paper would give it."""
    kind = "interaction" if ":" in row.term else "effect"
    contrast = f" ({row.contrast})" if pd.notna(row.contrast) else ""
    subject = f"the {kind} of {_subject(row)}{contrast}"
    if row.status != "ok":
        return Markup("In {}, {} has no estimate, since {}.").format(row.model, subject, row.reason)
    who = f"Among those who follow {row.model} (about {decimals(row.n, 0)} people)"
    if row.among == "everyone":
        who = f"With {row.model} fitted to all {decimals(row.n, 0)} people"
    places = places_for(pd.Series([row.difference_high - row.difference_low]), 2)
    return Markup(
        "{}, {} was {} on the logit scale, <i>P</i>({}) {}. In the parameter's units that is {}."
    ).format(
        who,
        subject,
        _interval(row.estimate, row.ci_low, row.ci_high, places=2),
        "positive" if row.estimate > 0 else "negative",
        p_relation(row.probability_sign),
        _interval(row.difference, row.difference_low, row.difference_high, places=places),
    )


def _is_clear(rows: pd.DataFrame, prefix: str = "") -> pd.Series:
    return (rows[f"{prefix}ci_low"] > 0) | (rows[f"{prefix}ci_high"] < 0)


def _answer(model: str, rows: pd.DataFrame) -> str:
    held = rows[rows["status"] == "ok"]
    clear = dict.fromkeys(map(_subject, held[_is_clear(held)].itertuples()))
    others = [it for it in dict.fromkeys(map(_subject, held.itertuples())) if it not in clear]
    parts = [f"a clear effect of {joined(clear)}"] if clear else []
    parts += [f"no clear effect of {joined(others, 'or')}"] if others else []
    return f"In {model}, there is {', and '.join(parts) or 'no estimate of any effect'}."


def question(results: ModelResults) -> Question:
    """The effects that the config asks for."""
    table, design = results["evidence/effects"], DESIGN.read(results.folder / "samples/design.json")
    answer = [_answer(str(model), rows) for model, rows in table.groupby("model", sort=False)]
    both = table[(table["status"] == "ok") & (table["alone_status"] == "ok")]
    doubts = [
        f"If everyone is taken to follow {it.model}, the effect of {_subject(it)} ({it.contrast}) "
        f"is {_interval(it.alone_estimate, it.alone_ci_low, it.alone_ci_high, places=2)}."
        for it in both[_is_clear(both) != _is_clear(both, "alone_")].itertuples()
    ]
    if results["fits"]["model"].nunique() > 1:
        doubts += [
            f"The followers of {it} are too few or too uncertain to describe, so its effects are "
            "those if everyone followed it."
            for it in table.loc[table["among"] == "everyone", "model"].unique()
        ]
    if design.incomplete:
        doubts.append(
            f"The hierarchical model, with its shares, leaves out "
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
            "clear": "The 95% credible interval (CrI) leaves out 0. By chance, that happens to one "
            "null effect in twenty.",
            "logit scale": "The log odds of a parameter's place in its range.",
        },
        figures=["effects"] if table["difference"].notna().any() else [],
        tables=[Table("Effects on the parameters", shown_effects(table), "evidence/effects.csv")],
        finding=" ".join(answer),
    )
