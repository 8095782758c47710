"""The questions about which pathway the networks take."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from relatum.adaptation.analysis.display import why_none
from relatum.adaptation.analysis.pathways import reversals
from relatum.adaptation.design.columns import symbol
from relatum.adaptation.sections.results import Results
from relatum.core.errors import listing
from relatum.report.apa import estimate, p_phrase
from relatum.report.display import counted, p_relation
from relatum.report.section import Question

MOST_SHOWN = 4  # sentences of one kind. Further ones are folded, up to MOST_FOLDED
MOST_FOLDED = 60
LEVEL, POOR_FIT = 0.05, 0.01
SIDES = ("their expectation", "their representation")


def _add_sentences(question: Question, sentences: list[str]) -> None:
    if len(sentences) <= MOST_SHOWN:
        question.sentences += sentences
    else:
        question.more_sentences += sentences[:MOST_FOLDED]


def _shares(results: Results, counts: pd.DataFrame) -> str:
    """Cell by cell, since cells may have the same networks."""
    counts = counts.assign(n=counts["n_relational"] + counts["n_representational"]).query("n > 0")
    if counts.empty:
        return "No network took either pathway."
    opening, shares = (
        "The share of networks that changed their expectation",
        counts["fraction_relational"],
    )
    if len(counts) > MOST_SHOWN:
        low, high = (counts.loc[it] for it in shares.agg(["idxmin", "idxmax"]))
        if shares.min() == shares.max():
            return f"{opening} was {shares.min():.0%} in every cell."
        ends = (f"{it['fraction_relational']:.0%} ({results.place(it)})" for it in (low, high))
        return f"{opening} ran from {' to '.join(ends)}."
    parts = (
        f"{it['fraction_relational']:.0%} of {it['n']:,} ({results.place(it)}), 95% CI "
        f"[{it['ci_low']:.0%}, {it['ci_high']:.0%}]"
        for _, it in counts.iterrows()
    )
    return f"{opening} was {'; '.join(parts)}."


def _threshold(row: pd.Series) -> str:
    return estimate(*row[["ml_threshold", "ml_ci_low", "ml_ci_high"]])


def threshold_sentence(row: pd.Series, over: str, where: str) -> Markup:
    if reason := why_none(row):
        return Markup("For {} no threshold was found on this grid: {}.").format(where, reason)
    form = Markup("For {} the pathways are equally likely at {} = {}, <i>N</i> = {:,}.")
    return form.format(where, over, _threshold(row), row["n"])


def _answer(results: Results, counts: pd.DataFrame, fits: pd.DataFrame) -> list[str]:
    found, over = fits.dropna(subset="ml_threshold"), results.over
    if not results.has_thresholds or found.empty:
        return [
            _shares(results, counts),
            *["No threshold was found on this grid."] * results.has_thresholds,
        ]
    if (found["ml_slope"] > 0).nunique() > 1:
        return [f"The pathway depends on {over}, in a direction that differs between the curves."]
    below, above = SIDES if found["ml_slope"].iloc[0] > 0 else SIDES[::-1]
    opening = f"Networks mostly changed {below} below a threshold of {over}, and {above} above it."
    if len(fits) == 1:
        return [opening, f"It lies at {_threshold(found.iloc[0])}."]
    low, high = (found.loc[it] for it in found["ml_threshold"].agg(["idxmin", "idxmax"]))
    ends = [f"{it['ml_threshold']:#.3g} ({results.place(it)})" for it in (low, high)]
    span = (
        f"It lies at {ends[0]}." if len(found) == 1 else f"It ranges from {ends[0]} to {ends[1]}."
    )
    missing = f"For {len(fits) - len(found)} of {len(fits)} curves none was found on this grid."
    return [opening, span, *[missing] * (len(found) < len(fits))]


def _doubts(results: Results, fits: pd.DataFrame, precision: float | None) -> Iterator[str]:
    found = fits.dropna(subset="ml_threshold")
    arms = found[["ml_ci_low", "ml_ci_high"]].sub(found["ml_threshold"], axis=0).abs()

    def places(chosen: pd.Series) -> str:
        return listing([f"({results.place(row)})" for _, row in found[chosen].iterrows()], 3)

    if (is_open := arms.isna().any(axis=1)).any():
        yield f"The networks are too few to set both limits of the threshold for {places(is_open)}."
    if (is_poor := found["ml_fit_p"] < POOR_FIT / max(len(found), 1)).any():
        yield (
            f"The counts depart from a logistic curve for {places(is_poor)}, which the threshold "
            "and its interval assume. Hold it against the points in the figure."
        )
    if precision and (is_wide := (arms > precision).any(axis=1)).any():
        yield (
            f"The search reached its cap before ±{precision:g} for {places(is_wide)}. Raise "
            "`search.most_networks`, which trains only the further networks."
        )


def _with_thresholds(results: Results, question: Question, fits: pd.DataFrame) -> None:
    if not results.has_thresholds:
        return
    if len(fits) > 1 or fits["ml_threshold"].isna().all():
        rows = (row for _, row in fits.iterrows())
        _add_sentences(
            question, [threshold_sentence(it, results.over, results.place(it)) for it in rows]
        )
    search = results.experiment.search
    question.doubts += _doubts(
        results, fits, search.precision if search and "phase" not in fits else None
    )


def _without_them(results: Results) -> str:
    keys = [name for name in results.grid.cell if name != results.grid.threshold_over]
    both = results["thresholds"].merge(results["change_thresholds"], "left", on=keys)
    both = both.dropna(subset="ml_threshold_x")
    moves = (both["ml_threshold_x"] - both["ml_threshold_y"]).abs()
    if both.empty:
        return ""
    if moves.isna().any():
        return f" Without them {counted(moves.isna().sum(), 'curve')} would have no threshold."
    return f" Leaving them out moves no threshold by more than {moves.max():.2g}."


def first_to_last(results: Results) -> Question:
    counts, fits = results["pathways"], results["thresholds"]
    question = Question(
        "Do the networks change their expectation or their representation?",
        _answer(results, counts, fits),
        figures=["pathways"],
        tables=results.shown("thresholds", "pathways"),
    )
    values = counts[results.grid.threshold_over].nunique() if results.has_thresholds else 0
    is_aside = "conditions" in results.traits or (results.experiment.course and values < 3)
    question.finding = "" if is_aside else " ".join(question.answer)
    if values == 2 and fits["ml_threshold"].notna().any():
        question.doubts.append(
            f"With two values of {results.over}, a threshold between them is only interpolated."
        )
    _with_thresholds(results, question, fits)
    excluded, diverged, unreversed, unlearnt = (
        counts[f"n_{name}"].sum() for name in ("excluded", "diverged", "no_reversal", "not_learnt")
    )
    classed = counts[["n_relational", "n_representational"]].sum().sum()
    if unclear := excluded - diverged - unreversed:
        text = f"Networks excluded because both θ and ΔZ changed sign, or neither: {unclear:,}."
        (question.doubts if unclear > LEVEL * classed else question.notes).append(text)
    if unreversed:
        question.notes.append(f"Networks whose last rule reverses nothing: {unreversed:,}.")
    if unlearnt:
        question.doubts.append(
            f"{unlearnt:,} of the {classed:,} networks with a pathway did not pass "
            f"{results.experiment.criterion:.0%} accuracy on the first rule or the last, and the "
            "paper's method counts them."
        )
        if "changes" not in results.traits:
            question.doubts[-1] += _without_them(results)
            for each in results.shown("change_thresholds", "change_pathways"):
                title = each.title.replace("at each reversal", "among those that learnt")
                question.tables.append(each._replace(title=title))
    return question


def _differences(table: pd.DataFrame) -> Iterator[str]:
    for factor, rows in table.groupby("factor", sort=False):
        clear, name = (rows["p_adjusted"] < LEVEL).sum(), symbol(factor)
        if clear:
            extent = f", in {clear} of {len(rows)} comparisons" * (len(rows) > 1)
            yield f"The threshold differs significantly with {name}{extent}."
        else:
            yield f"The threshold does not differ significantly with {name}."


def _clearest(table: pd.DataFrame) -> Iterator[Markup]:
    form = Markup("The {} by {} is between {} and {}{}: {}, χ²(1) = {:.2f}, {}.")
    for factor, rows in table.groupby("factor", sort=False):
        row = rows.loc[rows["statistic"].idxmax()]
        yield form.format(
            "clearest gap" if len(rows) > 1 else "gap",
            symbol(factor),
            *row[["level", "other"]],
            "" if pd.isna(row["at"]) else f" ({row['at']})",
            estimate(*row[["difference", "ci_low", "ci_high"]]),
            row["statistic"],
            p_phrase(row["p_adjusted"]),
        )


def compared(results: Results) -> Question:
    differences, exponents = results["threshold_differences"], results["threshold_exponents"]
    question = Question(
        "What moves the threshold?",
        list(_differences(differences)) or ["Fewer than two curves have a threshold on this grid."],
        list(_clearest(differences)),
        figures=["thresholds"],
        more_figures=["pathway_map"],
        tables=results.shown("threshold_differences", "threshold_exponents"),
    )
    laws: list[str] = []
    for row in exponents.itertuples():
        where, name = "" if len(exponents) == 1 else f" for {row.at}", symbol(row.factor)
        power = estimate(row.exponent, row.ci_low, row.ci_high)
        laws.append(f"As a power of {name} it has the exponent {power}{where and ',' + where}.")
        if row.fit_p < LEVEL:
            question.doubts.append(
                f"The thresholds{where} depart from a power of {name}, p {p_relation(row.fit_p)}, "
                "so the exponent is only a summary, and its interval is widened."
            )
    if len(laws) == 1:
        question.answer += laws
    else:
        _add_sentences(question, laws)
    question.finding = " ".join(question.answer) if len(differences) else ""
    return question


def at_each_change(results: Results) -> Question:
    counts, fits = reversals(results["change_pathways"]), results["change_thresholds"]
    if counts.empty:
        answer = "No change reverses the rule, so no network has a pathway."
        return Question("Which pathway does each change take?", [answer], more_figures=["changes"])
    names = ("change_thresholds", "change_pathways", "change_threshold_differences")
    question = Question(
        "Which pathway does each reversal take?",
        [
            "Here a network counts if it learnt the rule both before a reversal and after it.",
            _shares(results, counts),
        ],
        figures=["changes"],
        more_figures=["change_thresholds"],
        tables=results.shown(*names),
    )
    _with_thresholds(results, question, fits)
    question.sentences += _clearest(results[names[2]].query("factor == 'phase'"))
    if unlearnt := counts["n_not_learnt"].sum():
        question.doubts.append(
            "Times that a network had not learnt the rule before a reversal, or after it, and "
            f"so has no pathway there: {unlearnt:,}."
        )
    question.finding = "" if "pathways" in results.traits else question.answer[1]
    return question


def condition_sentence(row: pd.Series, where: str) -> Markup:
    if not row["n"]:
        form = Markup("For {} no network took a pathway in both {} and {}.")
        return form.format(where, row["condition"], row["other"])
    return Markup(
        "For {}, {:.0%} of the networks changed their expectation in {} and {:.0%} of the same "
        "networks in {}: a difference of {:z.2f}, 95% CI [{:z.2f}, {:z.2f}], McNemar's exact {}, "
        "<i>N</i> = {:,}."
    ).format(
        where,
        *row[["fraction_relational", "condition", "other_fraction_relational", "other"]],
        *row[["difference", "ci_low", "ci_high"]],
        p_phrase(row["p"]),
        row["n"],
    )


def conditions(results: Results) -> Question:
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
            f"The same networks changed their expectation more often in {more} than in {less}, by "
            f"{100 * abs(top['difference']):.0f} percentage points."
        )
    if len(rows) > 1 and len(clear):
        answer += (
            f" That is the clearest of {len(rows)} comparisons, of which Bonferroni's correction "
            f"leaves {len(clear)}."
        )
    question = Question(
        "Do the conditions differ?", [answer], figures=["conditions"], finding=answer
    )
    question.tables = results.shown("conditions")
    sentences: list[str] = [
        condition_sentence(row, results.place(row.drop("condition"))) for _, row in rows.iterrows()
    ]
    _add_sentences(question, sentences)
    if (left_out := rows["n_left_out"].max()) > LEVEL * rows["n"].max():
        question.doubts.append(
            f"A comparison leaves out up to {counted(left_out, 'network')} with no pathway in one "
            "of its two conditions."
        )
    if unpaired := table["n_unpaired"].max():
        question.doubts.append(
            f"Up to {unpaired:,} networks differ between two conditions before they branch, "
            "and are left out of that comparison. Delete `shards/` to branch them all afresh."
        )
    return question
