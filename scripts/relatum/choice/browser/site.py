"""A choice task's pictures, rows and trial lists, as the site's script takes them."""

import shutil
from pathlib import Path

from relatum.choice.browser.protocol import ChoiceProtocol
from relatum.core.records import Json


def write_materials(site: Path, protocol: ChoiceProtocol, lists: int) -> dict[str, Json]:
    """Copy the pictures, and return the rest as `web/lists.ts` describes it."""
    table = protocol.table
    for picture in table.pictures.values():
        (site / "pictures").mkdir(exist_ok=True)
        shutil.copyfile(picture.path, site / "pictures" / picture.name)

    def stimulus(cell: str) -> dict[str, str] | None:
        if cell in table.pictures:
            return {"picture": f"pictures/{table.pictures[cell].name}"}
        return {"text": cell} if cell else None

    return {
        "options": list(map(stimulus, table.options)),
        "rows": [
            {
                "kind": row.kind,
                "item": stimulus(row.item),
                "target": table.options.get(row.target),
                "feedback": row.feedback,
                "prompt": row.prompt,
            }
            for row in table.rows
        ],
        "lists": list(map(protocol.packed, range(lists))),
    }
