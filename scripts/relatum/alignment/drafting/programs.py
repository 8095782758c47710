"""Which program wrote an export."""

import re

from relatum.alignment.data.formats.documents import JATOS_RESULT
from relatum.alignment.drafting.table import Table

# The first whose headers are all there.
SIGNS = (
    ("Gorilla (task builder 1)", ("Event Index", "Zone Type")),
    ("Gorilla (task builder 2)", ("Event Index", "Component Name")),
    ("Gorilla", ("Event Index", "Participant Private ID")),
    ("lab.js", ("sender", "sender_type")),
    ("jsPsych", ("trial_type", "trial_index")),
    ("PsychoPy on Pavlovia", ("psychopyVersion", "OS")),
    ("PsychoPy", ("psychopyVersion",)),
    ("PsychoPy", (r".+\.this(N|RepN|TrialN)",)),
)


def recognise(table: Table) -> str:
    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, header) for header in table.text)

    program = next((name for name, signs in SIGNS if all(map(has, signs))), "a plain table")
    documents = [file.document for file in table.found.files]
    is_jatos = any(JATOS_RESULT.search(it.name) or "jatos_results" in it.name for it in documents)
    return f"{program} in JATOS" if is_jatos else program
