"""The questions about which pathway the networks take."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from relatum.adaptation.analysis.display import THRESHOLD
from relatum.adaptation.analysis.pathways import among_learners, reversals
from relatum.adaptation.sections.comparisons import clearest_gaps
from relatum.adaptation.sections.results import MOST_SHOWN, Results, add_sentences
from relatum.core.errors import listing
from relatum.report.apa import estimates
from relatum.report.display import counted, percent
from relatum.report.section import Question

TRAINED = ("n_relational", "n_representational", "n_excluded")
SIDES = ("their expectation", "their representation")


def _shares(results: Results, counts: pd.DataFrame) -> str:
    """Cell by cell, since cells may have the same networks."""
    counts = counts.assign(n=counts["n_relational"] + counts["n_representational"]).query("n > 0")
    if counts.empty:
        return "No network both learnt its rules and took a pathway."
    opening, shares = (
        "The proportion of networks that changed their expectation",
        counts["fraction_relational"],
    )
    if len(counts) > MOST_SHOWN:
        if shares.min() == shares.max():
            return f"{opening} was {percent(shares.min())} in every cell."
        ends = (counts.loc[it] for it in shares.agg(["idxmin", "idxmax"]))
        parts = (f"{percent(it[shares.name])} of {it['n']:,} ({results.place(it)})" for it in ends)
        return f"{opening} ran from {' to '.join(parts)}."
    texts = estimates(counts[["fraction_relational", "ci_low", "ci_high"]])
    parts = (f"{texts[i]}, of {it['n']:,} ({results.place(it)})" for i, it in counts.iterrows())
    return f"{opening} was {'; '.join(parts)}."


def _is_flat(fits: pd.DataFrame) -> pd.Series:
    """Neither limit exists just where a slope of zero cannot be ruled out."""
    return fits["ml_threshold"].notna() & fits[["ml_ci_low", "ml_ci_high"]].isna().all(axis=1)


def threshold_sentence(row: pd.Series, value: str, over: str, where: str) -> Markup:
    """One curve's threshold, or why it has none."""
    if pd.isna(row["ml_threshold"]):
        form = Markup("For {} no threshold was found on this grid: {}.")
        return form.format(where, row["ml_reason"])
    if _is_flat(row.to_frame().T).all():
        return Markup("For {} the pathway does not depend significantly on {}.").format(where, over)
    form = Markup("For {} the pathways are equally likely at {} = {}, <i>N</i> = {:,}.")
    return form.format(where, over, value, row["ml_n"])


def _answer(results: Results, counts: pd.DataFrame, fits: pd.DataFrame) -> list[str]:
    found, over = fits[fits["ml_threshold"].notna() & ~_is_flat(fits)], results.over
    if not results.has_thresholds:
        return [_shares(results, counts)]
    if found.empty:
        flat = f"The pathway does not depend significantly on {over}."
        return [
            _shares(results, counts),
            flat
            if _is_flat(fits).all()
            else "No threshold was found among the values that were tried.",
        ]
    if (found["ml_slope"] > 0).nunique() > 1:
        return [f"The pathway depends on {over}, in a direction that differs between the curves."]
    below, above = SIDES if found["ml_slope"].iloc[0] > 0 else SIDES[::-1]
    opening = (
        f"Networks mostly changed {below} when {results.over_in_words} was small, and {above} "
        "when it was large."
    )
    texts = estimates(fits[list(THRESHOLD)])
    span = "The threshold, where both were equally likely, "
    if len(found) == 1:
        row = found.iloc[0]
        where = f" for {results.place(row)}" * (len(fits) > 1)
        span += f"was {over} = {texts[row.name]}{where}, from {counted(row['ml_n'], 'network')}."
    else:
        ends = (found.loc[it] for it in found["ml_threshold"].agg(["idxmin", "idxmax"]))
        low, high = (f"{texts[it.name].partition(', 95%')[0]} ({results.place(it)})" for it in ends)
        span += f"ranged from {over} = {low} to {high}."
    missing = (
        f"For {len(fits) - len(found)} of {len(fits)} curves none was found among the values that "
        "were tried."
    )
    return [opening, span, missing] if len(found) < len(fits) else [opening, span]


def _doubts(results: Results, fits: pd.DataFrame) -> Iterator[str]:
    """On the precision of the thresholds."""
    found = fits[fits["ml_threshold"].notna() & ~_is_flat(fits)]
    arms = found[["ml_ci_low", "ml_ci_high"]].sub(found["ml_threshold"], axis=0).abs()

    def places(chosen: pd.Series) -> str:
        return listing([f"({results.place(row)})" for _, row in found[chosen].iterrows()], 3)

    if (is_open := arms.isna().any(axis=1)).any():
        yield f"The networks are too few to set both limits of the threshold for {places(is_open)}."
    if (search := results.experiment.search) and "phase" not in fits:
        keys = [name for name in results.grid.columns if name != results.grid.threshold_over]
        counts = results["pathways"].groupby(keys)[list(TRAINED)].sum().sum(axis=1)
        is_capped = found.join(counts.rename("trained"), keys)["trained"] >= search.most_networks
        is_wide = ~(arms <= search.precision).all(axis=1)
        if (is_wide & is_capped).any():
            yield (
                f"The search reached its cap before ±{search.precision:g} for "
                f"{places(is_wide & is_capped)}. Raise `search.most_networks`, which trains only "
                "the further networks."
            )
        if (is_wide & ~is_capped).any():
            yield (
                f"The search gave up before ±{search.precision:g} for "
                f"{places(is_wide & ~is_capped)}, since nine in ten of its networks did not "
                "learn, or took no pathway."
            )


def _with_thresholds(results: Results, question: Question, fits: pd.DataFrame) -> None:
    if not results.has_thresholds:
        return
    if len(fits) > 1 or fits["ml_threshold"].isna().all():
        values = estimates(fits[list(THRESHOLD)])
        sentences: list[str] = [
            threshold_sentence(row, values[i], results.over, results.place(row))
            for i, row in fits.iterrows()
        ]
        add_sentences(question, sentences)
    question.doubts += _doubts(results, fits)


def first_to_last(results: Results) -> Question:
    """The question of the pathway from the first rule to the last."""
    counts, fits = among_learners(results["pathways"]), results["thresholds"]
    question = Question(
        "Do the networks change their expectation or their representation?",
        _answer(results, counts, fits),
        figures=["pathways"],
        tables=results.shown("thresholds", "pathways"),
    )
    values = counts[results.grid.threshold_over].nunique() if results.has_thresholds else 0
    is_aside = "conditions" in results.traits or (results.experiment.course and values < 3)
    question.finding = "" if is_aside else " ".join(question.answer)
    _with_thresholds(results, question, fits)
    excluded, diverged, unreversed, unlearnt = (
        counts[f"n_{name}"].sum() for name in ("excluded", "diverged", "no_reversal", "not_learnt")
    )
    left_out = {
        "Networks with no clear pathway, since both θ and ΔZ changed sign, or neither": (
            excluded - diverged - unreversed
        ),
        "Networks whose last rule reverses nothing": unreversed,
        f"Networks left out because they did not pass {results.experiment.criterion:.0%} accuracy "
        "on the first rule or the last": unlearnt,
    }
    question.notes += [f"{text}: {count:,}." for text, count in left_out.items() if count]
    return question


def at_each_change(results: Results) -> Question:
    """The question of the pathway at each reversal."""
    counts, fits = reversals(results["change_pathways"]), results["change_thresholds"]
    if counts.empty:
        answer = "No change reverses the rule, so no network has a pathway."
        return Question("Which pathway does each change take?", [answer], more_figures=["changes"])
    names = ("change_thresholds", "change_pathways", "change_threshold_differences")
    question = Question(
        "Which pathway do the networks take at each reversal?",
        [
            "Here a network counts if it learnt the rule both before a reversal and after it.",
            _shares(results, counts),
        ],
        figures=["changes"],
        more_figures=["change_thresholds"],
        tables=results.shown(*names),
    )
    _with_thresholds(results, question, fits)
    question.sentences += clearest_gaps(results[names[2]], "phase")
    if unlearnt := counts["n_not_learnt"].sum():
        question.notes.append(
            "Times that a network had not learnt the rule before a reversal, or after it, and "
            f"so has no pathway there: {unlearnt:,}."
        )
    question.finding = "" if "pathways" in results.traits else question.answer[1]
    return question
