"""The server's SQLite file. A record is on disk before it is acknowledged, and never changes."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from relatum.collect.records import Ended, Shown, Start
from relatum.core.errors import InputError

FILE = "study.sqlite"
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
    done: int  # the last trial that was shown


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be used: {error}. It has been left as it is.") from None


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise InputError(f"{path} has format {found}, and this relatum reads {FORMAT}. Upgrade it.")
    return connection


def saved_records(path: Path, in_brief: bool = False) -> list[str]:
    """As JSON, in the order of their arrival. The server may be running.

    In brief, they are everyone's first, and all those of the few who have come furthest.
    """
    furthest = "SELECT run FROM runs ORDER BY done DESC, rowid LIMIT 20"
    where = f"WHERE trial = 0 OR run IN ({furthest})" if in_brief else ""
    query = f"SELECT json FROM records {where} ORDER BY rowid"
    with _explained(path), closing(_connect(path)) as connection:
        return [text for (text,) in connection.execute(query)]


def extent(path: Path) -> list[object]:
    """A value that changes whenever a record is added or removed."""
    with _explained(path), closing(_connect(path)) as connection:
        return connection.execute("SELECT run, count(*) FROM records GROUP BY run").fetchall()


class Database:
    """A study's runs, the keys that own them, and their records."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / FILE
        if not self.path.exists():
            self.path.touch(0o600)  # it holds recruitment ids and the token
        with _explained(self.path):
            self.connection = _connect(self.path)
            self.connection.execute("PRAGMA journal_mode = WAL")
            self.connection.execute("PRAGMA synchronous = FULL")
            self.connection.executescript(SCHEMA)
            with self.connection:
                token = ("token", secrets.token_urlsafe(24))
                self.connection.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", token)
        query = "SELECT value FROM settings WHERE name = 'token'"
        self.token: str = self.connection.execute(query).fetchone()[0]

    def runs(self, study: str, simulated: bool) -> list[Run]:
        query = "SELECT * FROM runs WHERE study = ? AND simulated = ? ORDER BY rowid"
        return [Run(*row) for row in self.connection.execute(query, (study, simulated))]

    def owned_by(self, key: str) -> Run | None:
        query = "SELECT runs.* FROM runs JOIN keys USING (run) WHERE key = ?"
        row = self.connection.execute(query, (key,)).fetchone()
        return Run(*row) if row else None

    def add_key(self, key: str, run: str) -> None:
        with self.connection:
            self.connection.execute("INSERT OR REPLACE INTO keys VALUES (?, ?)", (key, run))

    def add_run(self, start: Start, key: str, now: float) -> Run | None:
        """None if its id is taken."""
        session = start.recruitment.get("SESSION_ID")
        study = (start.run, start.study, start.simulated, start.list)
        run = Run(*study, start.who, session, start.began, seen=now, done=0)
        try:
            with self.connection:
                self.connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", run)
                self.connection.execute("INSERT INTO keys VALUES (?, ?)", (key, start.run))
                self._insert([start])
        except sqlite3.IntegrityError:
            return None
        return run

    def add_records(self, run: Run, records: list[Shown | Ended], now: float) -> Run:
        """A record that is there already stays as it is. Another answer to it is kept too."""
        done = max([run.done, *(each.trial for each in records if isinstance(each, Shown))])
        with self.connection:
            self._insert(records)
            update = "UPDATE runs SET seen = ?, done = ? WHERE run = ?"
            self.connection.execute(update, (now, done, run.run))
        return run._replace(seen=now, done=done)

    def _insert(self, records: Iterable[Start | Shown | Ended]) -> None:
        query = "SELECT json FROM records WHERE run = ? AND trial = ? AND kind = 'shown'"
        for each in records:
            kind, text = str(each.trial_type), each.model_dump_json()
            stored = self.connection.execute(query, (each.run, each.trial)).fetchone()
            if kind == "shown" and stored not in (None, (text,)):
                kind = "shown again"
            row = (each.run, each.trial, kind, text)
            self.connection.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?)", row)

    def checkpoint(self) -> None:
        """Bring the main file up to date, for whoever copies it without the `-wal` beside it."""
        self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self.connection.close()
