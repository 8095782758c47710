"""Files that we know and do not read, each with the way out."""

import re
from collections import Counter
from collections.abc import Sequence

from relatum.data.formats.documents import Document
from relatum.data.parsing.text import Unusable

FROM_SPSS = "In SPSS choose File > Export > CSV Data, with one row for each trial."
FROM_EPRIME = "Give the .txt logs that E-Prime wrote beside it, or export it from E-DataAid."
BY_SUFFIX = {
    **dict.fromkeys((".sav", ".zsav"), ("is an SPSS file", FROM_SPSS)),
    **dict.fromkeys((".edat", ".edat2", ".edat3"), ("is an E-Prime data file", FROM_EPRIME)),
    **dict.fromkeys((".xls", ".ods"), ("is another kind of workbook", "Save it as xlsx or CSV.")),
    ".psydat": ("is PsychoPy's own format", "Give the CSV file that PsychoPy wrote beside it."),
}
TO_LONG = (
    "relatum needs one row for each trial (long format). Reshape it first, as with pivot_longer "
    "in R, wide_to_long in pandas or Restructure in SPSS. If it only describes people, join it "
    "to the trials with\n    people: FILE"
)
FEWEST_REPEATS = 4


def refuse_binary(document: Document, content: bytes) -> None:
    suffix = ".sav" if content.startswith((b"$FL2", b"$FL3")) else document.relative.suffix.lower()
    if suffix in BY_SUFFIX:
        raise Unusable(document.name, *BY_SUFFIX[suffix])


def wide_sheet(header: Sequence[str]) -> str:
    """Words on a header that has columns for each trial, or nothing."""
    stems = Counter(re.sub(r"\d+", "#", name) for name in header if re.search(r"\d", name))
    repeated = [stem for stem, count in stems.items() if count >= FEWEST_REPEATS]
    is_qualtrics = {"StartDate", "ResponseId"} <= set(header)
    if not (is_qualtrics or any(not stem.lower().startswith("feature") for stem in repeated)):
        return ""
    return f"It looks like a wide {'Qualtrics ' * is_qualtrics}sheet, one row a person. {TO_LONG}"
