"""The user's files as one table of text under our names, with her `keep` applied."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.alignment.data.cells import is_absent, recoded, where
from relatum.alignment.data.columns import OFFERED, canonical
from relatum.alignment.data.formats import foreign
from relatum.alignment.data.formats.gathering import File, Gathered, Headers
from relatum.alignment.data.problems import Problems
from relatum.alignment.data.rows import files, joins
from relatum.alignment.data.rows.export import Export
from relatum.core.errors import listing
from relatum.core.schema import as_list

Usual = Callable[[str], str | None]  # our column for a canonical header, if we read it unasked
PRESSED = ("target_x", "response_x")  # may be the space bar
MOST_DAMAGED = 0.2  # of the files


class Mapper:
    """A file that has the `required` columns is a main file. The others only describe people."""

    def __init__(self, path: Path, usual: Usual, required: Sequence[str], problems: Problems):
        self.path, self.required, self.problems = path, required, problems
        self.reading = reading = problems.reading
        given = {name: name for name in reading.factor_names().values()} | reading.columns
        self.sources = {
            reading.column(name): [str(each) for each in as_list(headers)]
            for name, headers in given.items()
            if headers
        }
        taken = {reading.column(name) for name in given} | (
            {"block"} if reading.block_size else set()
        )
        factors = {canonical(name) for name in reading.factor_names().values()} - {"item"}
        self.usual: Usual = lambda header: (
            None if (name := usual(header)) in taken or header in factors else name
        )
        named = [header for headers in self.sources.values() for header in headers]
        self.headers = Headers([*named, *reading.keep], self.usual)
        self.joined = {
            what: joins.read_joined(what, table, self.headers, self._by(column), problems)
            for what, column in (("people", "participant"), ("items", "item"))
            if (table := getattr(reading, what))
        }

    def _by(self, column: str) -> list[str]:
        return self.sources.get(column, [column])

    def _keys(self, column: str, among: set[str]) -> list[str]:
        """Those of a column's headers that are there. Unasked, our own name goes first."""
        if column in self.sources:
            found = [key for key in self.sources[column] if key in among]
            return found if column != "item" or found == self.sources[column] else []
        usual = sorted(key for key in among if key == canonical(key) and self.usual(key) == column)
        return [column] if column in usual else usual[:1]

    def _lacks(self, file: File) -> list[str]:
        among = file.keys.union(*(table.columns for table in self.joined.values()))
        return [name for name in self.required if not self._keys(name, among)]

    def _is_main(self, file: File) -> bool:
        return not file.unusable and not self._lacks(file)

    def read(self) -> tuple[Export, dict[str, pd.Series], pd.Series]:
        """The export, the columns that `keep` names, and which rows are of main files."""
        found = files.gather(self.path, self.headers, self._is_main, self.problems)
        self.problems.account.files = len(found.files) + sum(
            map(len, self.problems.account.set_aside.values())
        )
        main = [file for file in found.files if self._is_main(file)]
        self._check_files(found.files, main)
        ids = self._participants(found, main)
        self._join(found, ids)
        cells, number = found.cells, found.origin["file"].to_numpy()
        present = {name for key in cells if key == canonical(key) and (name := self.usual(key))}
        keys = {
            name: keys
            for name in sorted(present | set(self.sources))
            if (keys := self._keys(name, set(cells)))
        }
        self._check_headers(keys, found.files, main, set(cells))
        self.problems.headers = {name: " and ".join(each) for name, each in keys.items()}
        text = pd.DataFrame(
            {name: _column(name, cells[each]) for name, each in keys.items()} | {"participant": ids}
        )
        names = np.array([file.document.name for file in found.files], object)
        text["file"], text["row"] = pd.Series(names[number], dtype=object), found.origin["row"]
        used = {canonical(key) for each in keys.values() for key in each}
        exact = {key for each in keys.values() for key in each}
        others = [
            name
            for name in found.others
            if canonical(name) not in used
            or (name not in exact and exact & _alike(name, found.others))
        ]
        export = Export(
            text=text,
            others=found.others[others],
            hashes=found.origin["hash"],
            relative={file.document.name: str(file.document.relative) for file in found.files},
            problems=self.problems,
            unplaced="target" in self.reading.columns
            or (keys.get("target_x") == ["target"]
            and "target_x" not in self.sources),
        )
        is_main = self._set_aside(found, main, ids)
        usable = np.array([not file.unusable for file in found.files], bool)[number]
        export.text = text[usable]
        self.problems.account.rows = int(usable.sum())
        keep = {header: _column("", cells[[header]])[usable] for header in self.reading.keep}
        return export, keep, pd.Series(is_main[number], text.index)[usable]

    def _check_files(self, every: list[File], main: list[File]) -> None:
        usable = [file for file in every if not file.unusable]
        damaged = [file for file in every if file.unusable and file.unusable.damaged]
        if not every:
            self.problems.refuse(f"{self.path} holds no CSV, xlsx or JSON file that is read")
        if not usable or len(damaged) > max(1, MOST_DAMAGED * len(every)):
            self.problems.add([str(file.unusable) for file in damaged or every])
        elif not main:
            closest = min(usable, key=lambda file: (len(self._lacks(file)), -file.rows))
            self.problems.add([str(file.unusable) for file in every if file.unusable][:1])
            self._refuse_absent(closest, self._lacks(closest))
        self.problems.raise_any()
        self.problems.add([fault for file in main for fault in file.faults])

    def _refuse_absent(self, file: File, columns: list[str]) -> None:
        wanted = {name: self._by(name) for name in columns}
        absent = [key for keys in wanted.values() for key in keys if key not in file.keys]
        guesses = {name: _closest(keys[0], file.header) for name, keys in wanted.items()}
        advice = foreign.wide_sheet(file.header) or (
            f"Name yours, or run `relatum init --from` to have them guessed{self.problems.columns_line(guesses)}"
        )
        if len(file.header) == 1:
            advice = "That is one column. Cells must be separated by commas, semicolons or tabs"
        self.problems.refuse(
            f"{file.document.name} has no column {listing(absent)}. It has "
            f"{listing((name[:60] for name in file.header if name), 40)}. {advice}"
        )

    def _check_headers(
        self, keys: Mapping[str, list[str]], every: list[File], main: list[File], present: set[str]
    ) -> None:
        if absent := [name for name, each in self.sources.items() if not present.issuperset(each)]:
            self._refuse_absent(main[0], absent)
        for header in self.reading.keep:
            if header not in present:
                self.problems.add(
                    [
                        f"{main[0].document.name} has no column {header}, which `keep` names. It "
                        f"has {listing(filter(None, main[0].header), 40)}"
                    ]
                )
        used = {key: name for name, each in keys.items() for key in each if name != "rt"}
        doubts = {
            key: file for file in main for key in file.doubts if key in (*used, *self.reading.keep)
        }
        for key, file in doubts.items():
            rivals = list(dict.fromkeys(file.doubts[key]))
            choice = self.problems.columns_line({used.get(key, key): rivals[0]})
            advice = f"Spell out the one to read, as in{choice}" if rivals[1:] else "Rename one"
            self.problems.add(
                [
                    f"{file.document.name} has more than one column named {key}: {listing(file.doubts[key])}"
                ],
                advice=advice,
            )
        if doubts or not present.issuperset(self.reading.keep):
            self.problems.raise_any()

    def _participants(self, found: Gathered, main: list[File]) -> pd.Series:
        keys = self._keys("participant", set(found.cells))
        several = self.path.is_dir() or main[0].document.name != str(self.path)
        unmapped = "participant" not in self.sources
        if not keys and not (several and unmapped):
            self._refuse_absent(main[0], ["participant"])
        with_ids = {file.document.owner for file in found.files if file.keys & set(keys)}
        by_name = [several and unmapped and f.document.owner not in with_ids for f in found.files]
        if any(serves and self._is_main(f) for f, serves in zip(found.files, by_name, strict=True)):
            self.problems.account.notes.append("Participants are named after their files.")
        ids = _column("participant", found.cells[keys]) if keys else None
        return files.participants(ids, found, by_name)

    def _join(self, found: Gathered, ids: pd.Series) -> None:
        cells = found.cells
        for what, table in self.joined.items():
            joined = getattr(self.reading, what)
            if what == "people":
                keys = joins.keys_of(ids.to_frame(), joins.KEYS[what])
            else:
                by = self._keys("item", set(cells))
                by = [joined.by] if joined.by in by else by
                keys = joins.keys_of(cells[by].astype(object), joins.KEYS[what])
            lacking = joins.join(cells, keys, table, joined.file, self.problems)
            lacking &= keys.str.strip("\0") != ""
            if what == "items" and (responses := self._keys("response_x", set(cells))):
                lacking &= ~where(_column("", cells[responses]), is_absent)
            names = listing(key.replace("\0", ", ")[:40] for key in keys[lacking].unique())
            if not keys.isin(table.index).any():
                self.problems.refuse(
                    f"{joined.file} names {listing(table.index, 4)}, and the trials have none of "
                    f"those but {names}. Spell them alike, or name its column under `{what}.by`"
                )
            if lacking.any():
                self.problems.suspect(f"{joined.file} has no row for {names}.")

    def _set_aside(self, found: Gathered, main: list[File], ids: pd.Series) -> np.ndarray:
        """Returns which files are read for trials. One that is nearly a main file, as long as the
        others, and all that its person has, is not set aside unasked."""
        account, usual = self.problems.account, np.median([file.rows for file in main])
        selecting = set(self.reading.keep) & set().union(*(file.keys for file in main))
        lacks = [self._lacks(file) + sorted(selecting - file.keys) for file in found.files]
        is_main = np.array(
            [not (it or f.unusable) for it, f in zip(lacks, found.files, strict=True)]
        )
        owners = ids.groupby(found.origin["file"]).first()
        covered = set(ids[is_main[found.origin["file"]]].unique())
        nearly = []
        for number, (file, lacking) in enumerate(zip(found.files, lacks, strict=True)):
            if is_main[number]:
                continue
            headers = listing(key for name in lacking for key in self._by(name))
            reason = file.unusable.reason if file.unusable else f"has no column {headers}"
            account.set_aside.setdefault(reason, []).append(file.document.name)
            if file.unusable and file.unusable.damaged:
                account.warnings.append(f"{file.document.name} {reason}, so it was set aside.")
            elif not file.unusable and file.rows >= usual / 2 and owners[number] not in covered:
                if len(self._lacks(file)) <= 1:
                    nearly.append((file.document, reason))
                elif owners[number] and file.rows >= usual:
                    account.warnings.append(f"{file.document.name} {reason}, so it was set aside.")
        self.problems.add(
            [
                f"{document.name} {reason}, though it is as long as the others"
                for document, reason in nearly
            ],
            advice="If it has another header for that, list both under `columns`. Or else add"
            + self.problems.ignore_line(str(document.relative) for document, _ in nearly),
        )
        return is_main


def _alike(name: str, among: pd.DataFrame) -> set[str]:
    return {each for each in among if canonical(each) == canonical(name)}


def _closest(wanted: str, header: list[str]) -> str:
    plain = {canonical(name): name for name in header}
    close = get_close_matches(canonical(wanted), plain, 1)
    return plain[close[0]] if close else "YOUR HEADER"


def _column(name: str, cells: pd.DataFrame) -> pd.Series:
    """One column of ours from one or several of the user's."""
    tidy = (lambda text: text) if name in PRESSED else str.strip
    first, *more = (recoded(column, tidy) for _, column in cells.items())
    if name in ("item", OFFERED) and more:
        separator = " + " if name == "item" else "\0"
        blank = np.all([where(each, is_absent) for each in (first, *more)], axis=0)
        return first.str.cat(more, sep=separator).astype(object).mask(blank, "")
    for other in more:
        first = first.where(~where(first, lambda it: is_absent(it) or it in ("None", "[]")), other)
    return first
