"""The server's SQLite file. A record is on disk before it is acknowledged, and never changes.

It has a rollback journal and no write-ahead log. So the one file always holds all that was
acknowledged, and it can be read from a read-only folder or from another host.
"""

import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from relatum.collect.records import Saved, Shown, Start
from relatum.core.errors import InputError

FILE = "study.sqlite"
BESIDE = ("", "-wal", "-journal")  # what SQLite adds to the name
FORMAT = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS runs (
    run TEXT PRIMARY KEY, study TEXT NOT NULL, simulated INTEGER NOT NULL, list INTEGER NOT NULL,
    who TEXT, session TEXT, began REAL NOT NULL, seen REAL NOT NULL, done INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS keys (key TEXT PRIMARY KEY, run TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    run TEXT NOT NULL, trial INTEGER NOT NULL, kind TEXT NOT NULL, json TEXT NOT NULL,
    UNIQUE (run, trial, kind)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Run(NamedTuple):
    """One participant's row of the table `runs`."""

    run: str
    study: str
    simulated: bool
    list: int
    who: str | None
    session: str | None  # Prolific's id of the submission, which only its owner has
    began: float  # ms since 1970, by the participant's clock
    seen: float  # s since 1970, by ours
    done: int  # the trials that are saved, up to the first that is missing

    @classmethod
    def of(cls, start: Start, seen: float) -> "Run":
        study = (start.run, start.study, start.simulated, start.list)
        return cls(*study, start.who, start.recruitment.get("SESSION_ID"), start.began, seen, 0)

    def with_trials(self, shown: Collection[int]) -> "Run":
        """With these trials saved too."""
        done = self.done
        while done + 1 in shown:
            done += 1
        return self._replace(done=done)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be used: {error}. It has been left as it is.") from None


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=rw"  # or to read, if it is protected
    connection = sqlite3.connect(
        address, timeout=30, isolation_level=None, check_same_thread=False, uri=True
    )
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise InputError(f"{path} has format {found}, and this relatum reads {FORMAT}. Upgrade it.")
    return connection


def _to_write(path: Path) -> sqlite3.Connection:
    """A write-ahead log, as release 2 kept, is taken into the file."""
    connection = _connect(path)
    for setting in ("journal_mode = DELETE", "synchronous = EXTRA"):
        connection.execute(f"PRAGMA {setting}")
    return connection


def _read(path: Path, query: str) -> list[Any]:
    """A log or an unfinished write has to be mended first. In a read-only folder, a copy is."""
    with _explained(path):
        try:
            with closing(_connect(path)) as connection:
                return connection.execute(query).fetchall()
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                raise
        with tempfile.TemporaryDirectory() as folder:
            for file in filter(Path.exists, (Path(f"{path}{it}") for it in BESIDE)):
                shutil.copyfile(file, Path(folder, file.name))
            with closing(_connect(Path(folder, path.name))) as connection:
                return connection.execute(query).fetchall()


def saved_records(path: Path, in_brief: bool = False) -> list[str]:
    """As JSON, in the order of their arrival. The server may be running.

    In brief, they are everyone's first, and all those of the few who have come furthest.
    """
    furthest = "SELECT run FROM runs ORDER BY done DESC, rowid LIMIT 20"
    where = f"WHERE trial = 0 OR run IN ({furthest})" if in_brief else ""
    return [text for (text,) in _read(path, f"SELECT json FROM records {where} ORDER BY rowid")]


def extent(path: Path) -> list[tuple[str, int]]:
    """A value that changes whenever a record is added or removed."""
    return _read(path, "SELECT run, count(*) FROM records GROUP BY run")


def erase(path: Path, runs: Collection[str]) -> None:
    """Delete these runs, and rebuild the file so that none of their bytes stay in its free space.
    The server may be running."""
    with _explained(path), closing(_to_write(path)) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for table in ("records", "keys", "runs"):
                connection.executemany(f"DELETE FROM {table} WHERE run = ?", zip(runs))
        connection.execute("VACUUM")


class Database:
    """A study's runs, the keys that own them, and their records."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / FILE
        if not self.path.exists():
            self.path.touch(0o600)  # it holds recruitment ids and the token
        with _explained(self.path):
            self.connection = _to_write(self.path)
            self.connection.executescript(SCHEMA)
            token = ("token", secrets.token_urlsafe(24))
            self.connection.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", token)
        query = "SELECT value FROM settings WHERE name = 'token'"
        self.token: str = self.connection.execute(query).fetchone()[0]
        self._inode = self.path.stat().st_ino

    def is_in_place(self) -> bool:
        """An open file can still be written after it has been deleted or replaced."""
        with suppress(OSError):
            return self.path.stat().st_ino == self._inode
        return False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another, it reaches the disk when that one does."""
        if self.connection.in_transaction:
            yield
            return
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    def runs(self) -> list[Run]:
        return [Run(*row) for row in self.connection.execute("SELECT * FROM runs ORDER BY rowid")]

    def records(self) -> list[str]:
        """They can be read even if the file has been deleted."""
        query = "SELECT json FROM records ORDER BY rowid"
        return [text for (text,) in self.connection.execute(query)]

    def owned_by(self, key: str) -> Run | None:
        query = "SELECT runs.* FROM runs JOIN keys USING (run) WHERE key = ?"
        row = self.connection.execute(query, (key,)).fetchone()
        return Run(*row) if row else None

    def has_answers(self, run: str) -> bool:
        query = "SELECT 1 FROM records WHERE run = ? AND trial = 0 AND kind = 'answers'"
        return bool(self.connection.execute(query, (run,)).fetchone())

    def add_key(self, key: str, run: str) -> None:
        self.connection.execute("INSERT OR REPLACE INTO keys VALUES (?, ?)", (key, run))

    def add_run(self, start: Start, key: str, now: float) -> Run:
        run = Run.of(start, now)
        with self.transaction():
            self.connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", run)
            self.add_key(key, start.run)
            self._insert([start])
        return run

    def add_records(self, run: Run, records: Iterable[Saved], now: float) -> Run:
        """A record that is there already stays as it is. Another answer to it is kept too."""
        with self.transaction():
            self._insert(records)
            query = "SELECT trial FROM records WHERE run = ? AND trial > ? AND kind = 'shown'"
            later = {trial for (trial,) in self.connection.execute(query, (run.run, run.done))}
            run = run.with_trials(later)._replace(seen=now)
            update = "UPDATE runs SET seen = ?, done = ? WHERE run = ?"
            self.connection.execute(update, (now, run.done, run.run))
        return run

    def _insert(self, records: Iterable[Saved]) -> None:
        query = "SELECT json FROM records WHERE run = ? AND trial = ? AND kind = 'shown'"
        for each in records:
            kind, text = str(each.trial_type), each.model_dump_json()
            stored = self.connection.execute(query, (each.run, each.trial)).fetchone()
            if isinstance(each, Shown) and stored not in (None, (text,)):
                kind = "shown again"
            row = (each.run, each.trial, kind, text)
            self.connection.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?)", row)

    def close(self) -> None:
        self.connection.close()
