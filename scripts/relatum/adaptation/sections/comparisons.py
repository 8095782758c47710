"""The questions that compare thresholds, or conditions."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from relatum.adaptation.analysis.display import GAP, INTERVAL, with_gap
from relatum.adaptation.design.columns import symbol
from relatum.adaptation.sections.results import LEVEL, Results, add_sentences
from relatum.core.errors import listing
from relatum.report.apa import estimates, p_phrase
from relatum.report.display import counted, p_relation, percent
from relatum.report.section import Question


def _differences(table: pd.DataFrame) -> Iterator[str]:
    for factor, rows in table.groupby("factor", sort=False):
        clear, name = (rows["p_adjusted"] < LEVEL).sum(), symbol(factor)
        if clear:
            extent = f", in {clear} of {len(rows)} comparisons" if len(rows) > 1 else ""
            yield f"The threshold differs significantly with {name}{extent}."
        else:
            levels = listing(dict.fromkeys(rows[["level", "other"]].to_numpy().ravel()), 6)
            yield f"The threshold does not differ significantly with {name}, among {levels}."


def clearest_gaps(table: pd.DataFrame, only: str = "") -> Iterator[Markup]:
    """For each factor, or `only` one, a sentence on the two thresholds that differ most clearly."""
    form = Markup("The {} by {} is between {} and {}{}: {}, χ²(1) = {:.2f}, {}.")
    gaps = estimates(table[["difference", *INTERVAL]])
    for factor, rows in (table[table["factor"] == only] if only else table).groupby(
        "factor", sort=False
    ):
        row = rows.loc[rows["statistic"].idxmax()]
        yield form.format(
            "clearest gap" if len(rows) > 1 else "gap",
            symbol(factor),
            *row[["level", "other"]],
            "" if pd.isna(row["at"]) else f" ({row['at']})",
            gaps[row.name],
            row["statistic"],
            p_phrase(row["p_adjusted"]),
        )


def compared(results: Results) -> Question:
    """The question of what moves the threshold."""
    differences, exponents = results["threshold_differences"], results["threshold_exponents"]
    question = Question(
        "What moves the threshold?",
        list(_differences(differences))
        or [
            "There is nothing to compare: no two curves that differ in one setting both have a "
            "threshold."
        ],
        list(clearest_gaps(differences)),
        figures=["thresholds"],
        more_figures=["pathway_map"],
        tables=results.shown("threshold_differences", "threshold_exponents"),
    )
    fits = results["thresholds"]
    if len(differences) and len(lacking := fits[fits["ml_threshold"].isna()]):
        places = listing([f"({results.place(row)})" for _, row in lacking.iterrows()], 3)
        question.answer.append(f"That leaves out {places}, for which none was found on this grid.")
    laws: list[str] = []
    powers = estimates(exponents[["exponent", *INTERVAL]])
    for row, power in zip(exponents.itertuples(), powers, strict=True):
        where, name = "" if len(exponents) == 1 else f" for {row.at}", symbol(row.factor)
        if pd.isna(row.exponent):
            laws.append(f"It follows no power law in {name}{where}, p {p_relation(row.fit_p)}.")
            continue
        laws.append(
            f"It follows a power law in {name}, with the exponent {power}{where and ',' + where}."
        )
    if len(laws) == 1:
        question.answer += laws
    else:
        add_sentences(question, laws)
    question.finding = " ".join(question.answer) if len(differences) else ""
    return question


def condition_sentence(row: pd.Series, gap: str, where: str) -> Markup:
    """The paired comparison of two conditions, in APA style."""
    if not row["n"]:
        form = Markup("For {} no network took a pathway in both {} and {}.")
        return form.format(where, row["condition"], row["other"])
    return Markup(
        "For {}, {} of the networks changed their expectation in {} and {} of the same networks "
        "in {}: a difference of {}, McNemar's exact {}, <i>N</i> = {:,}."
    ).format(
        *(where, percent(row["fraction_relational"]), row["condition"]),
        *(percent(row["other_fraction_relational"]), row["other"], gap),
        p_phrase(row["p"]),
        row["n"],
    )


def conditions(results: Results) -> Question:
    """The question of whether the conditions differ."""
    table, over = results["conditions"], results.experiment.threshold_over
    is_pooled = table[over].isna() if over else pd.Series(False, table.index)
    rows = table[is_pooled] if is_pooled.any() else table
    clear = rows[rows["p"] < LEVEL / len(rows)].sort_values("p")
    answer = "No two conditions differ significantly in the pathway that the same networks take."
    if not rows["n"].any():
        answer = "No network took a pathway in two conditions, so they cannot be compared."
    elif len(clear):
        top = clear.iloc[0]
        more, less = top[["condition", "other"]][:: 1 if top["difference"] > 0 else -1]
        answer = (
            f"The same networks changed their expectation more often in the condition “{more}” "
            f"than in “{less}”, by {100 * abs(top['difference']):.1f} percentage points "
            f"({counted(top['n'], 'network')})."
        )
    if len(rows) > 1 and rows["n"].any():
        answer += (
            f" Of the {len(rows)} comparisons, Bonferroni's correction leaves "
            f"{len(clear) or 'none'} significant."
        )
    question = Question(
        "Do the conditions differ?", [answer], figures=["conditions"], finding=answer
    )
    question.tables = results.shown("conditions")
    gaps = estimates(with_gap(table)[list(GAP)])
    sentences: list[str] = [
        condition_sentence(row, gaps[i], results.place(row.drop("condition")))
        for i, row in rows.iterrows()
    ]
    add_sentences(question, sentences)
    if left_out := rows["n_left_out"].max():
        question.notes.append(
            f"A comparison leaves out up to {counted(left_out, 'network')} with no pathway in one "
            "of its two conditions."
        )
    if unpaired := table["n_unpaired"].max():
        question.notes.append(
            f"Up to {unpaired:,} networks differ between two conditions before they branch, "
            "and are left out of that comparison. Delete `shards/` to branch them all afresh."
        )
    return question
