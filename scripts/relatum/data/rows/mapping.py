"""The user's files as one table of text under our names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from relatum.data import names
from relatum.data.cells import is_absent, where
from relatum.data.formats.documents import Origin
from relatum.data.formats.gathering import File, Gathered
from relatum.data.problems import Problems
from relatum.data.rows import files, joins, participants
from relatum.data.rows.export import Export
from relatum.data.rows.sources import Sources, Usual, one_column

MOST_DAMAGED = 0.2  # of the files


class Mapped(NamedTuple):
    export: Export
    keep: dict[str, pd.Series]  # the columns that `keep` names
    is_main: pd.Series


class Mapper:
    """A file that has the `required` columns is a main file. The others only describe people."""

    def __init__(self, path: Origin, usual: Usual, required: Sequence[str], problems: Problems):
        self.path, self.required, self.problems = path, required, problems
        self.sources = sources = Sources(usual, problems)
        if "response_x" in required:
            self.required = [*(it for it in ("item", "target_x") if it in sources.named), *required]
        self.joins = {
            what: joins.Join(what, table, sources.headers, sources.asked(column), problems)
            for what, column in (("people", "participant"), ("items", "item"))
            if (table := getattr(problems.reading, what))
        }

    def _lacks(self, file: File) -> list[str]:
        among = file.keys.union(*(each.table.columns for each in self.joins.values()))
        return [name for name in self.required if not self.sources.found(name, among)]

    def _is_main(self, file: File) -> bool:
        return not file.unusable and not self._lacks(file)

    def read(self) -> Mapped:
        problems, sources = self.problems, self.sources
        found = files.gather(self.path, sources.headers, self._is_main, problems)
        self._require_what_any_has(found.files)
        main = self._main_files(found.files)
        ids = self._participants(found, main)
        self._join(found.cells, ids)
        keys = sources.all_found(list(found.cells), main)
        if "response_x" in self.required:
            sources.refuse_to_overlook(main[0], keys)
        problems.headers = {name: " and ".join(each) for name, each in keys.items()}
        is_main = self._set_aside(found, main, ids)
        number = found.origin["file"].to_numpy()
        usable = np.array([not file.unusable for file in found.files], bool)[number]
        cells, paths = found.cells[usable], np.array([it.name for it in found.files], object)
        text = {name: one_column(cells[each], name) for name, each in keys.items()}
        text["participant"], text["row"] = ids[usable], found.origin["row"][usable]
        text["file"] = pd.Series(paths[number[usable]], cells.index, object)
        text["restart"] = participants.restarts(found)[usable]
        problems.account.rows = len(cells)
        read = {file.read_as.get(key) for file in main for each in keys.values() for key in each}
        export = Export(
            text=pd.DataFrame(text, copy=False),
            others=found.others[[header for header in found.others if header not in read]],
            hashes=found.origin["hash"],
            files={file.name: file for file in main},
            problems=problems,
            unplaced=sources.is_unplaced(keys),
            sources=keys,
            clues=found.others,
        )
        keep = {header: one_column(cells[[header]]) for header in problems.reading.keep}
        return Mapped(export, keep, pd.Series(is_main[number[usable]], cells.index))

    def _require_what_any_has(self, every: list[File]) -> None:
        """Where any file has items or targets, one with responses alone is a questionnaire."""
        for name in ("target_x", "item") if "response_x" in self.required else ():
            before, self.required = self.required, list(dict.fromkeys([name, *self.required]))
            if not any(map(self._is_main, every)):
                self.required = before

    def _main_files(self, every: list[File]) -> list[File]:
        problems, main = self.problems, list(filter(self._is_main, every))
        unusable = [file.unusable for file in every if file.unusable]
        damaged = [each for each in unusable if each.damaged]
        if not every:
            problems.refuse(f"{self.path} holds no CSV, xlsx or JSON file that is read")
        if len(unusable) == len(every) or len(damaged) > max(1, MOST_DAMAGED * len(every)):
            problems.add(list(map(str, damaged or unusable)))
        elif not main:
            problems.add([str(each) for each in unusable if each.advice][:1])
            usable = (file for file in every if not file.unusable)
            closest = min(usable, key=lambda file: (len(self._lacks(file)), -file.rows))
            self.sources.refuse_absent(closest, self._lacks(closest))
        problems.raise_any()
        problems.add([fault for file in main for fault in file.faults])
        return main

    def _participants(self, found: Gathered, main: list[File]) -> pd.Series:
        """From their column, or else from their files."""
        problems, keys = self.problems, self.sources.found("participant", list(found.cells))
        ids = pd.Series("", found.origin.index, object)
        if keys:
            ids = participants.for_each_row(one_column(found.cells[keys]), found)
        if "participant" in self.sources.named:
            if not keys:
                self.sources.refuse_absent(main[0], ["participant"])
            return ids
        with_ids = {file.document.owner for file in found.files if file.keys & set(keys)}
        if not (unnamed := {file.document.owner for file in main} - with_ids):
            return ids
        ids = ids.mask(ids == "", participants.by_file(found, unnamed, problems))
        has_rival = any(header in names.PARTICIPANT for header in main[0].header) and not keys
        is_alone = main[0].name == str(self.path) and ids.nunique() == 1
        if (has_rival or is_alone) and "participant" not in problems.reading.columns:
            self.sources.refuse_absent(main[0], ["participant"])
        problems.account.notes.append("Participants are named after their files.")
        return ids

    def _join(self, cells: pd.DataFrame, ids: pd.Series) -> None:
        if people := self.joins.get("people"):
            people.onto(cells, ids.to_frame(), ids != "")
        if items := self.joins.get("items"):
            by, responses = (self.sources.found(it, list(cells)) for it in ("item", "response_x"))
            by = [items.joined.by] if items.joined.by in by else by
            items.onto(cells, cells[by], ~where(one_column(cells[responses or by]), is_absent))

    def _set_aside(self, found: Gathered, main: list[File], ids: pd.Series) -> np.ndarray:
        """Returns which files are main ones that also have the columns that `keep` selects by."""
        selecting = set(self.problems.reading.keep) & set().union(*(file.keys for file in main))
        lacks = [
            [key for name in self._lacks(file) for key in self.sources.asked(name)]
            or sorted(selecting - file.keys)
            for file in found.files
        ]
        missing = [len(self._lacks(file)) for file in found.files]
        return files.set_aside(found, lacks, missing, ids, self.problems)
