"""Whether responses are coded as the targets are."""

import re

import numpy as np
import pandas as pd

from relatum.core.errors import listing
from relatum.data.advice import line
from relatum.data.buttons import to_order
from relatum.data.cells import plain_number
from relatum.data.columns import OFFERED, axes_of
from relatum.data.parsing.headers import canonical
from relatum.data.problems import Problems
from relatum.data.reading import NEEDED
from relatum.data.rows.export import Export
from relatum.data.scoring import Options

MOST_LURES = 12
MISS = re.compile(r"-(1|9+)|99+|time.?d?.?out|miss(ed)?|no.?resp\w*|too.?(slow|late)", re.I)
LISTS_BUTTONS = re.compile(r"choices|options|buttons|(button|option|choice)_?(order|labels)")


def check_responses(export: Export, sound: pd.Series) -> None:
    """A choice is among its trial's options, or else is somebody's target."""
    table, problems = export.text[sound], export.problems
    options, kind = Options(table), table["kind"].to_numpy()
    is_ = "is (with its y)" if "target_y" in table else "is"
    listed, answered = options.offer >= 0, options.response >= 0
    absent = listed & (options.target >= 0) & ~options.is_offered(options.target)
    problems.at(table[absent], "target_x", f"{is_} not among this trial's options")
    untargeted = ~np.isin(options.response, options.target[kind != "generalise"])
    untargeted &= (problems.reading.options != "open") & (options.target >= 0)
    if len(table) and table["unscored"].all() and not listed.any() and not problems.reading.options:
        _check_strays(table, problems)
    for wrong, fault in (
        (listed & ~options.is_offered(options.response), "not among this trial's options"),
        (~listed & (kind == "choice") & untargeted, "none of the targets, so it was not an option"),
    ):
        if len(rows := table[wrong & answered]):
            problems.at(rows, "response_x", f"{is_} {fault}", advice=_advice(export, table, rows))
    neither = (options.response != options.target) & (options.response != options.foil)
    tests = ~listed & answered & (kind == "generalise") & (options.foil >= 0)
    problems.at(table[tests & neither], "response_x", f"{is_} neither the target nor the foil")


def _check_strays(table: pd.DataFrame, problems: Problems) -> None:
    """With no targets to tell, a rare response or a code for a timeout may be no option."""
    counts = table["response_x"].dropna().map(lambda it: plain_number(str(it))).value_counts()
    is_code = np.array([bool(MISS.fullmatch(each)) for each in counts.index], bool)
    if len(strays := counts.index[is_code | (counts < counts.mean() / 50)]):
        labels = problems.labels_line("response_x", dict.fromkeys(strays[:12], ""))
        options, header = line("options", sorted(counts.index[:40])), problems.header("response_x")
        problems.add(
            [f"{header} has {listing(map(repr, strays))}, which may be no option"],
            advice=f"If that means no answer, add{labels}\n    Or else add{options}",
        )


def _options_in(rows: pd.DataFrame, location: str) -> list[object]:
    """As the config would list them."""
    values = rows.loc[rows["kind"] != "generalise", axes_of(location, rows)]
    ordered = sorted(values.dropna().drop_duplicates().itertuples(index=False, name=None))[:40]
    return [list(each) if each[1:] else plain_number(str(each[0])) for each in ordered]


def _advice(export: Export, table: pd.DataFrame, wrong: pd.DataFrame) -> str:
    problems, targets = export.problems, _options_in(table, "target")
    given = set(map(str, _options_in(table, "response")))
    for first in (0, 1):
        if given <= {str(first + place) for place in range(len(targets))}:
            return _on_buttons(export, targets, line("response_is", f"button_from_{first}"))
    strays = _options_in(wrong, "response")
    every = targets + [each for each in strays if each not in targets]
    typed = f"If answers were typed, and any other is wrong, add{line('options', 'open')}"
    if len(strays) > MOST_LURES and "target_y" not in table:
        return typed
    lures = f"If it is a lure, add{line('options', every)}"
    if "target_y" in table:
        return lures
    labels = problems.labels_line("response_x", dict.fromkeys(map(str, strays), NEEDED))
    meanings = f'Name the option that each stands for, or "" for no answer, in{labels}'
    if not given & set(map(str, targets)):  # nobody would ever be right
        return meanings
    return f"{lures}\n    {typed}\n    {meanings}"


def _on_buttons(export: Export, targets: list[object], counting: str) -> str:
    problems, opening = export.problems, "If a response is the number of a button"
    if OFFERED in export.text:
        return f"{opening}, add{counting}"
    for header in (name for file in list(export.files.values())[:1] for name in file.header):
        if LISTS_BUTTONS.fullmatch(canonical(header)):
            return (
                f"{opening} in {header}, add{problems.columns_line({'buttons': header})}{counting}"
            )
    return (
        f"A response may be the number of a button. {to_order(targets)}{counting}"
        "\n    If the buttons were shuffled, map `buttons` instead."
    )
