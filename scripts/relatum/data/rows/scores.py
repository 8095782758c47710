"""The files' own record of which answers were right."""

import numpy as np
import pandas as pd

from relatum.data import names
from relatum.data.cells import NO, YES, folded, recoded
from relatum.data.parsing.numbers import MISSING
from relatum.data.reading import NEEDED
from relatum.data.rows.answers import NO_ITEM
from relatum.data.rows.export import Export
from relatum.data.scoring import is_correct

RIGHT = (*YES, "correct", "right", "hit", "wahr", "ja", "richtig", "vrai", "oui")
WRONG = (*NO, "incorrect", "wrong", "error", "miss", "falsch", "nein", "faux", "non")
STRAY = 0.001  # of the answers, or one


def truth(text: str) -> float:
    """1 for right, 0 for wrong, and NaN for anything else."""
    word = folded(text).rstrip("!.")
    return 1.0 if word in RIGHT else 0.0 if word in WRONG else np.nan


def stand_in_for_answers(export: Export) -> None:
    """Where only `correct` is known, rows are picked as if the options were right and wrong."""
    text = export.text
    scores = recoded(text["correct"], lambda it: "" if it.casefold() in MISSING else it)
    words = {1.0: "right", 0.0: "wrong"}
    text["response_x"] = recoded(scores, lambda it: words.get(truth(it), it))
    if "item" not in text:
        is_trial = (scores != "") | (text["trial"] != "" if "trial" in text else False)
        text["item"] = pd.Series(NO_ITEM, text.index, object).where(is_trial, "")
    is_known = text["item"].isin(text.loc[scores != "", "item"].unique())
    text["target_x"] = pd.Series("right", text.index, object).where(is_known, "")
    export.unplaced = True


def check_scores(export: Export) -> None:
    """Any other word or number, such as one for a timeout, must be given its meaning."""
    text, problems = export.text, export.problems
    unknown = text[~text["response_x"].isin(["right", "wrong", ""])]
    labels = problems.labels_line("correct", dict.fromkeys(unknown["correct"].unique()[:8], NEEDED))
    advice = f"Say whether each is `right` or `wrong`, in{labels}"
    problems.at(unknown, "correct", "is neither right nor wrong", advice=advice)
    problems.raise_any()


def without_stand_ins(table: pd.DataFrame) -> pd.DataFrame:
    correct = (table["response_x"] == "right").astype("boolean").mask(table["kind"] == "observe")
    return table.assign(correct=correct, target_x="", response_x="")


def compare_with_ours(export: Export) -> bool:
    """Refuse a scoring that the file contradicts. Returns whether the file confirms it."""
    table, problems = export.text, export.problems
    if "correct" in table:
        columns = {problems.header("correct"): table["correct"]}
    elif "correct" in problems.reading.columns:
        return False
    else:
        columns = {it: export.other(it) for it in export.others if it in names.SCORE}
    ours = is_correct(table.drop(columns="correct", errors="ignore"))
    confirmed, contradicted = pd.Series(False, table.index), {}
    for header, column in columns.items():
        given = (
            (table["kind"] == "choice")
            & ~table["unscored"]
            & ~column.isin([*MISSING, "None", "NA"])
        )
        theirs = recoded(column, truth, float).where(given)
        # A program that was not told the right answers scores every trial 0.
        if theirs.count() < 0.9 * given.sum() or not theirs.any():
            continue
        differs = theirs.notna() & (theirs != ours)
        if differs.sum() <= max(1, STRAY * theirs.count()):
            confirmed |= theirs.notna()
        else:
            contradicted[header] = differs
    for header, differs in contradicted.items():
        if (rows := differs & ~confirmed).sum() > 1:
            _refuse(export, header, rows)
    if confirmed.any():
        problems.account.notes.append("Our scoring agrees with the file's own.")
    return bool(confirmed.mean() > 0.5)


def _refuse(export: Export, header: str, rows: pd.Series) -> None:
    problems, first = export.problems, export.text[rows].iloc[0]
    answers = " with ".join(problems.header(it) for it in ("response_x", "target_x"))
    problems.refuse(
        f"the file's own column {header} disagrees with our scoring on {rows.sum():,} trials, "
        f"first in {first['file']}, row {first['row']}. We compare {answers}, so check those, "
        "and how they are coded. To go by the file's own scoring, with no fits, add"
        + problems.columns_line({"correct": header, "response_x": None})
        + f"\n    If {header} means something else, add"
        + problems.columns_line({"correct": None})
    )
