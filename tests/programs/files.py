"""What the writers share."""

import csv
import io
import json
import zipfile


def headers(rows):
    """Every key, in the order of first appearance."""
    return list(dict.fromkeys(key for row in rows for key in row))


def table(rows, columns=None, cell=str, **dialect):
    """CSV text, in which a key that a row lacks is an empty cell."""
    columns = columns or headers(rows)
    text = io.StringIO()
    cells = [[cell(row[c]) if c in row else "" for c in columns] for row in rows]
    csv.writer(text, **dialect).writerows([columns, *cells])
    return text.getvalue()


def stringify(value):
    """JavaScript's JSON.stringify."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def javascript(value):
    return value if isinstance(value, str) else stringify(value)


def write(folder, files):
    """Write {name: text or bytes} with line ends untouched, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def archive(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as packed:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2025, 3, 4, 10, 15, 0))
            packed.writestr(member, content, zipfile.ZIP_DEFLATED)
    return path
