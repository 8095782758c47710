"""The user's folder of images, and her table of their values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from relatum.adaptation.stimuli.files import read_image
from relatum.adaptation.stimuli.folder import VALUES, held_out
from relatum.adaptation.stimuli.images import SIDE
from relatum.core.digests import digest, file_sha256, files_below
from relatum.core.errors import InputError, listing
from relatum.core.job import Job, edited_during_run
from relatum.core.stored import atomic
from relatum.data.parsing import numbers, sheets
from relatum.data.parsing.headers import canonical
from relatum.data.parsing.text import composed, decoded

MOST_IMAGES = 20_000
MOST_FILES = 200_000  # in the folder
MOST_TABLE_BYTES = 30_000_000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
IMAGE_HEADERS = ("image", "file", "filename", "file_name", "path")
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}


@dataclass(frozen=True)
class Listed:
    """Where the images and their table are, as the config has it."""

    images: str
    table: str | None = None
    decimal: str | None = None
    hold_out: float = 0.25


@dataclass(frozen=True)
class Loading:
    """What the job that copies the images, or else one feature's values, is told."""

    listed: Listed
    features: list[str]
    feature: str | None
    identity: str  # as the run began


def _key(name: str) -> str:
    return str(PurePosixPath(composed(name).replace("\\", "/").casefold()))


class Catalogue:
    """The images are in the order of their names, so that the order of the rows changes nothing."""

    def __init__(self, listed: Listed, features: Sequence[str]) -> None:
        self.folder, self.decimal = Path(listed.images).expanduser(), listed.decimal
        self.hold_out, self.first_feature = listed.hold_out, features[0]
        if not self.folder.is_dir():
            raise InputError(f"there is no folder {listed.images} (paths start at {Path.cwd()})")
        below = files_below(self.folder, lambda path: path.name.startswith((".", "~$", "__MACOSX")))
        self.present = list(islice(below, MOST_FILES + 1))
        if len(self.present) > MOST_FILES:
            raise InputError(f"{self.folder} has over {MOST_FILES:,} files, which is the limit")
        self.table = Path(listed.table).expanduser() if listed.table else self._only_table()
        self.header, rows = self._read(features)
        files = self._find(rows)
        order = sorted(range(len(rows)), key=lambda i: files[i].relative_to(self.folder).parts)
        self.files, self.rows = [files[i] for i in order], [rows[i] for i in order]

    def _only_table(self) -> Path:
        tables = [it for it in self.present if it.suffix.lower() in TABLE_SUFFIXES]
        tables = [it for it in tables if it.suffix.lower() != ".txt"] or tables
        if len(tables) != 1:
            found = listing(sorted(each.name for each in tables)) or "no table"
            raise InputError(f"{self.folder} holds {found}. Name the one to use with `table: FILE`")
        return tables[0]

    def _read(self, features: Sequence[str]) -> tuple[list[str], list[tuple[int, list[str]]]]:
        name, known = str(self.table), {*IMAGE_HEADERS, "group", "split", *map(canonical, features)}
        if not self.table.is_file():
            raise InputError(f"there is no file {name}")
        if self.table.stat().st_size > MOST_TABLE_BYTES:
            raise InputError(f"{name} is over the limit of {MOST_TABLE_BYTES // 10**6} MB")
        content, wanted = self.table.read_bytes(), lambda header: canonical(header) in known
        if self.table.suffix.lower() == ".xlsx":
            found = sheets.workbook_rows(name, content, wanted, None)
        else:
            found = sheets.text_rows(name, decoded(name, content), wanted)
        header = [canonical(each) for each in next(found, (0, []))[1]]
        trimmed = ((number, [cell.strip() for cell in row]) for number, row in found)
        filled = (it for it in trimmed if any(it[1]) and list(map(canonical, it[1])) != header)
        rows = list(islice(filled, MOST_IMAGES + 1))
        if not 2 <= len(rows) <= MOST_IMAGES:
            count = f"over {MOST_IMAGES:,}" if rows[2:] else len(rows)
            raise InputError(f"{name} lists {count} images; it may have from 2 to {MOST_IMAGES:,}")
        width = max((i + 1 for i, each in enumerate(header) if each), default=0)
        if long := [number for number, row in rows if any(row[width:])]:
            raise InputError(
                f"{name} has more cells than headers in row {listing(long)}. A decimal comma needs "
                "quotation marks, or another separator"
            )
        return header, [(number, row + [""] * len(header)) for number, row in rows]

    def _place(self, names: Sequence[str], advice: str = "") -> int:
        for name in names:
            if self.header.count(name) > 1:
                raise InputError(f"{self.table} has the column `{name}` twice")
            if name in self.header:
                return self.header.index(name)
        columns = listing(filter(None, self.header), 20)
        raise InputError(f"{self.table} has no column `{names[0]}`; it has {columns}{advice}")

    def _find(self, rows: list[tuple[int, list[str]]]) -> list[Path]:
        """By its path in any letter case, or by its name alone, with or without the ending."""
        exact = {it.relative_to(self.folder).as_posix(): it for it in self.present}
        alike: dict[str, set[Path]] = defaultdict(set)
        for name, path in exact.items():
            for form in (name, name.removesuffix(path.suffix), path.name, path.stem):
                alike[_key(form)].add(path)
            alike[_key(f"{self.folder.name}/{name}")].add(path)
        place, files, faults = self._place(IMAGE_HEADERS), list[Path](), []
        for number, row in rows:
            found = {exact[name]} if (name := row[place]) in exact else alike[_key(name)]
            if len(found) != 1:
                what = f"fits {len(found)} files" if found else f"is not in {self.folder}"
                faults.append(f"row {number}: {name!r} {what}")
            files += found
        if faults:
            raise InputError(f"{self.table}, {listing(faults, 5)}")
        if twice := [path.name for path, count in Counter(files).items() if count > 1]:
            raise InputError(f"{self.table} lists {listing(twice)} more than once")
        return files

    def _column(self, name: str, advice: str = "") -> list[str]:
        place = self._place([canonical(name)], advice)
        return [row[place] for _, row in self.rows]

    def _refuse(self, column: str, row: int, fault: str) -> InputError:
        value = self._column(column)[row]
        return InputError(f"{self.table}, row {self.rows[row][0]}, {column}: {value!r} {fault}")

    def _values_and_groups(self, feature: str) -> np.ndarray:
        texts = self._column(feature, ". Name the feature's column with `features: [NAME]`")
        marks = {self.decimal} if self.decimal else numbers.decimal_marks(texts)
        table = np.zeros(len(texts), VALUES)
        for i, text in enumerate(texts):
            try:
                table["value"][i] = numbers.parse(text, marks)
            except ValueError as error:
                raise self._refuse(feature, i, str(error)) from None
        if len(set(table["value"][~np.isnan(table["value"])])) < 2:
            raise InputError(f"{self.table} needs two or more different values of `{feature}`")
        if "group" in self.header:
            groups = [canonical(each) for each in self._column("group")]
            if "" in groups:
                raise self._refuse("group", groups.index(""), "is empty")
            numbered = {name: i for i, name in enumerate(dict.fromkeys(groups))}
            table["group"] = [numbered[name] for name in groups]
        return table

    def values(self, feature: str) -> np.ndarray:
        table = self._values_and_groups(feature)
        table["train"] = table["test"] = True
        if self.is_split:
            table["train"], table["test"] = ~self._is_test, self._is_test
        return table

    @property
    def is_split(self) -> bool:
        return "split" in self.header or self.hold_out > 0

    @cached_property
    def _is_test(self) -> np.ndarray:
        """The same for every feature, since a network may go from one to another."""
        if "split" not in self.header:
            table = self._values_and_groups(self.first_feature)
            return held_out(table, np.array(self._contents), self.hold_out)
        splits = [SPLITS.get(each.casefold()) for each in self._column("split")]
        if None in splits:
            raise self._refuse("split", splits.index(None), "is neither `train` nor `test`")
        return np.array(splits) == "test"

    @cached_property
    def _contents(self) -> list[str]:
        return [file_sha256(path) for path in self.files]

    @cached_property
    def identity(self) -> str:
        return digest(self._contents)

    @cached_property
    def longer_sides(self) -> set[int]:
        """In pixels. They decide by how much each image is scaled."""
        sides = set()
        for path in self.files:
            try:
                with Image.open(path) as image:
                    sides.add(max(image.size))
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
                raise InputError(f"{path} cannot be read as an image: {error}") from None
        return sides

    def values_identity(self, feature: str) -> str:
        return digest(self.values(feature).tolist())


def load_images(job: Job, settings: Loading) -> None:
    """Copy the user's images, or one feature's values, into an array that needs only numpy."""
    catalogue = Catalogue(settings.listed, settings.features)
    with atomic(job.outputs[0]) as partial:
        if settings.feature:
            np.save(partial, catalogue.values(settings.feature))
            found = catalogue.values_identity(settings.feature)
        else:
            shape = (len(catalogue.files), 3, SIDE, SIDE)
            pixels = np.lib.format.open_memmap(partial, "w+", np.uint8, shape)
            for i, path in enumerate(catalogue.files):
                pixels[i], _ = read_image(path)
            pixels.flush()
            found = catalogue.identity
        if found != settings.identity:
            raise edited_during_run(f"A file in or about {catalogue.folder}")
