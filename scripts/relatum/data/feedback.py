"""The option that was shown as right after each trial. It may be none, or a false one."""

import numpy as np
import pandas as pd

from relatum.data import names
from relatum.data.cells import NO, YES, folded, recoded
from relatum.data.columns import axes_of
from relatum.data.parsing.numbers import MISSING, is_number
from relatum.data.problems import Problems
from relatum.data.reading import NEEDED


def resolve(text: pd.DataFrame, problems: Problems) -> None:
    """The user's column holds that option, or only says whether the target was shown."""
    given = recoded(text["feedback_x"], folded)
    options = {folded(each) for name in ("target_x", "response_x") for each in text[name].unique()}
    options.discard("")
    values = set(given.unique()) - MISSING
    is_flag = values <= {*YES, *NO} and (len(options) > 2 or not values <= options)
    shown = given.isin(YES if is_flag else {"shown", "yes"} - options)
    absent = given.isin({*NO, *MISSING} if is_flag else {"no", *MISSING} - options)
    unknown = ~(shown | absent | given.isin(options) | ("feedback_y" in text))
    labels = dict.fromkeys(text.loc[~given.isin(MISSING), "feedback_x"].unique()[:8], NEEDED)
    meanings = f"label each value `shown` or `none`, in{problems.labels_line('feedback_x', labels)}"
    is_said = values <= {"shown"} or "feedback_y" in text
    if not is_said and _is_reward(text, given, unknown, problems.header("feedback_x")):
        problems.refuse(
            f"{problems.header('feedback_x')} seems to be a reward or a verdict, and `feedback` is "
            "the option that was shown as right. If people never saw that option, add"
            + problems.columns_line({"feedback_x": None, "reward": problems.header("feedback_x")})
            + f"\n    If they did, {meanings}"
        )
    problems.at(
        text[unknown],
        "feedback_x",
        "is neither the option that was shown as right, nor `shown` or `none`",
        advice=f"If it says whether the right answer was shown, {meanings}",
    )
    problems.raise_any()
    for target, name in zip(axes_of("target", text), ("feedback_x", "feedback_y"), strict=False):
        own = text[name] if name in text else pd.Series("", text.index)
        text[name] = own.mask(shown, text[target]).mask(absent, "").astype(object)


def _is_reward(text: pd.DataFrame, given: pd.Series, unknown: pd.Series, header: str) -> bool:
    """Whether the column goes with being right, rather than with the right answer. Whether there
    was feedback may do so too, as people learn, but that changes by phase and not by trial."""
    answered = (text["response_x"] != "") & ~given.isin(MISSING)
    given, targets = given[answered], recoded(text.loc[answered, "target_x"], folded)
    right = targets == recoded(text.loc[answered, "response_x"], folded)
    changes = (given != given.groupby(text["participant"]).shift().fillna(given)).mean()
    if not changes > 0.05 or (given == targets).mean() > 0.9:
        return False
    are_numbers = all(map(is_number, given.unique()))
    if (header in names.REWARD and given.nunique() <= 2) or (are_numbers and unknown.any()):
        return True
    is_commonest = (given == given.mode()[0]).astype(float)
    with_verdict = abs(is_commonest.corr(right.astype(float))) if right.nunique() > 1 else 0
    with_target = max(abs(is_commonest.corr(1.0 * (targets == it))) for it in targets.unique()[:20])
    return bool(with_verdict > max(3 / np.sqrt(len(given)), np.nan_to_num(with_target)))
