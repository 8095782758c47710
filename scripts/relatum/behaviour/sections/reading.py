"""What the page says of how the files were read, and of who was left out.

The account of that may name any file, id or value. So only lines of a known form are shown, and the
others are counted.
"""

import re

from relatum.behaviour.sections.results import Results
from relatum.report.display import counted

COUNTS = re.compile(
    r"^(?:(?:Files|Rows|People|Feedback|No response|Median response time|Excluded): .*"
    r"|Correct by .*|No main test crosses .*"
    r"|(?:Items|Options): [^(\n]*\w)",
    re.MULTILINE,
)
GENERAL_NOTE = re.compile(
    r"There are no [a-z ,]+\.|These are finished fits, [a-z ]+\.|`[^`]+` has one level, [\w ]+\."
    r"|The random model was added, for \d+ choices among \d+\."
    r"|Participants whom the file marks as excluded: [\d,]+\."
)


def _text(results: Results, file: str) -> str:
    return (results.folder / file).read_text(encoding="utf-8")


def counts(results: Results) -> str:
    lines = COUNTS.findall(_text(results, "reading.txt") + _text(results, "exclusions.txt"))
    return "\n".join(lines)


def notes(results: Results) -> list[str]:
    general = [each for each in results.about.notes if GENERAL_NOTE.fullmatch(each)]
    if results.dataset.fits:
        file, others = "about.json", len(results.about.notes) - len(general)
    else:
        file = "reading.txt"
        others = len(re.findall(r"^(?:Note|Warning): ", _text(results, file), re.MULTILINE))
    if not others:
        return general
    where = f"The run's `{file}` has {counted(others, 'more note')} on how the files were read"
    return [*general, f"{where}. Such notes may name a person or a file, so they are not here."]
