"""A task's file as cells of text under our headers, and the refusal of its faults."""

from collections.abc import Iterable
from pathlib import Path

from relatum.core.errors import InputError, listing
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.text import decoded
from relatum.data.reading import ALIASES, OURS

MOST_BYTES, MOST_ROWS, MOST_COLUMNS = 5_000_000, 5000, 50
MOST_SHOWN = 20  # faults
COLUMNS = (
    *("block", "kind", "item", "options", "target", "rewards", "probabilities"),
    *("feedback", "prompt", "n_trials"),
)
HEADERS = {name: name for name in COLUMNS} | {
    **dict.fromkeys(("reward", "option_rewards"), "rewards"),
    **dict.fromkeys(("probability", "reward_probability", "reward_probabilities"), "probabilities"),
}
# As factors, these would leave a task without the column that they were meant for.
MEANT_AS = {
    "item": {"items", "stimulus", "stimuli", "stim", "cue", "word", "image", "picture"},
    "options": {"option", "choices", "buttons", "option_1", "option1", "alternatives"},
    "target": {"targets", "answer", "correct", "correct_answer", "corrans", "correct_response"},
    "probabilities": {"p", "prob", "probs", "p_reward"},
}
TAKEN = {  # by the tables of collected data
    *(*OURS, *ALIASES, "block_name", "table_block", "options_shown", "reset", "list", "elapsed"),
    *("others", "away", "interrupted", "focus_losses", "timing_error"),
}


class Sheet:
    """The rows that are not empty, by their numbers in the file. Our columns have our names."""

    def __init__(self, path: Path, sheet: str | None) -> None:
        self.path, self.faults = path, list[str]()
        numbered = ((it, [cell.strip() for cell in row]) for it, row in _rows(path, sheet))
        filled = ((number, row) for number, row in numbered if any(row))
        _, given = next(filled, (0, []))
        self.headers = [HEADERS.get(canonical(it), it) for it in given]
        self._check_headers()
        self.rows: dict[int, dict[str, str]] = {}
        for number, row in filled:
            if len(self.rows) == MOST_ROWS:
                raise InputError(f"{path} has over {MOST_ROWS:,} rows, which is the limit.")
            if len(self.headers) == 1:  # a lone column of options looks like a table parted by |
                row = ["|".join(row)]
            cells = dict(zip(self.headers, row, strict=False))
            if any(row[len(self.headers) :]):
                self.fault(number, "has more cells than headers. Put a cell with commas in quotes")
            self.rows[number] = {name: cells.get(name, "") for name in self.headers if name}
        if not self.rows:
            self.faults.append("it has no row below its header")
        self.raise_any()

    @property
    def factors(self) -> list[str]:
        """The researcher's own headers. A `trial` column only numbers the rows."""
        return [
            it for it in self.headers if it not in COLUMNS and canonical(it) not in ("", "trial")
        ]

    def _check_headers(self) -> None:
        names = [canonical(it) for it in self.headers if it]
        if len(names) > MOST_COLUMNS:
            self.faults.append(f"it has {len(names):,} columns, and the limit is {MOST_COLUMNS}")
        if twice := {it for it in names[:MOST_COLUMNS] if names.count(it) > 1}:
            self.faults.append(f"two columns stand for {listing(sorted(twice))}")
        for header in self.factors:
            name = canonical(header)
            if meant := [it for it in MEANT_AS if name in MEANT_AS[it] and it not in names]:
                self.faults.append(
                    f"it has `{header}`, and no `{meant[0]}`. Rename it to `{meant[0]}`, or to "
                    f"`{name}_factor` if it is only a factor"
                )
            elif name in TAKEN:
                self.faults.append(
                    f"the results have a column `{name}` of their own. Rename yours, as in "
                    f"`item_{name}`"
                )
        if not {"options", "target"} & set(names):
            self.faults.append(
                f"it needs a column `options`, with | between them, and has {listing(names, 12)}"
            )
        self.raise_any()

    def fault(self, row: int, words: str) -> None:
        self.faults.append(f"row {row}: {words}")

    def raise_any(self) -> None:
        if lines := self.faults[:MOST_SHOWN]:
            rest = len(self.faults) - len(lines)
            lines += [f"... and {rest:,} more"] if rest else []
            raise InputError("\n  ".join([f"The task in {self.path} cannot be used.", *lines]))


def _rows(path: Path, sheet: str | None) -> Iterable[tuple[int, list[str]]]:
    from relatum.data.parsing import sheets  # and openpyxl, which a run with no task is spared

    if not path.is_file():
        raise InputError(f"collect.task: there is no file {path} (paths start at {Path.cwd()})")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB for a task.")
    try:
        name, content = str(path), path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None

    def is_ours(header: str) -> bool:
        return canonical(header) in HEADERS

    if path.suffix.lower() == ".xlsx":
        return sheets.workbook_rows(name, content, is_ours, sheet)
    return sheets.text_rows(name, decoded(name, content), is_ours)
