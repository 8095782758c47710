"""Print docs/reference/config.md from the config's definition. `make docs` runs this."""

import json
from collections.abc import Iterator

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from relatum.alignment.config import AlignmentDataset
from relatum.core.configs import sections
from relatum.pipeline.config import Config

OPENING = """# Config reference

<!-- `make docs` writes this page from the definition in scripts/relatum. -->

A `--configfile` stands alone: a study that it leaves out runs nothing. `--config` overrides single
keys, as in `--config seed=1 'adaptation={run: [reversal]}'`. Relative paths start at the working
directory. An unknown key or a bad value is refused before any job starts."""


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default is None or isinstance(field.default, BaseModel):
        return ""
    return "`{}`".format(json.dumps(field.default).replace('"', ""))


def rows(section: type[BaseModel]) -> Iterator[str]:
    sources_first = sorted(
        section.model_fields.items(), key=lambda it: it[0] not in AlignmentDataset.SOURCES
    )
    fields = {field.alias or name: field for name, field in sources_first}
    for key, field in fields.items():
        assert field.description, f"{section.__name__}.{key} has no description"
        yield f"| `{key}` | {default(field)} | {' '.join(field.description.split())} |"


if __name__ == "__main__":
    print(OPENING)
    tables = {path: list(rows(section)) for path, section in sections(Config)}
    for path, table in tables.items():
        shared = tables.get(path[1:], []) if path[1:] else []  # as at the top level
        own = [row for row in table if row not in shared]
        if own and not {"conditions", "phases"} & set(path):  # these repeat the keys of `schedule`
            print(f"\n## `{'.'.join(path)}`\n" if path else "\n## Top level\n")
            if shared:
                print(f"The keys of `{'.'.join(path[1:])}`, and these in addition or instead.\n")
            print("| Key | Default | Meaning |\n|---|---|---|", *own, sep="\n")
