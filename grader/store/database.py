"""The SQLite file: its schema, its version and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grader.model.errors import GraderError

FILE_NAME = "marks.db"
VERSION = 1
APPLICATION_ID = int.from_bytes(b"grdr")

SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # `number` stands for the student on the review page, where the id might give the name away.
    """CREATE TABLE students (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        position INTEGER,  -- in the last download; NULL for a student who has left it
        submission TEXT NOT NULL,
        marked_from TEXT NOT NULL DEFAULT '',
        failure TEXT NOT NULL DEFAULT '',
        paths TEXT NOT NULL DEFAULT '[]',  -- of the files in the hand-in
        content TEXT NOT NULL DEFAULT '',
        result TEXT,  -- without its findings
        published_from TEXT NOT NULL DEFAULT '',
        files TEXT NOT NULL DEFAULT '[]',
        total REAL
    )""",
    "CREATE TABLE entries (student TEXT PRIMARY KEY, entry TEXT NOT NULL)",
    # Automatic marks. Only marking writes here.
    """CREATE TABLE findings (
        student TEXT NOT NULL,
        item TEXT NOT NULL,
        verdict TEXT NOT NULL,
        marks REAL,
        basis TEXT NOT NULL,
        likeness TEXT NOT NULL,
        finding TEXT NOT NULL,
        PRIMARY KEY (student, item)
    )""",
    "CREATE INDEX findings_by_item ON findings (item, student, verdict, marks, basis, likeness)",
    # What people decided. Only review writes here.
    """CREATE TABLE manual (
        kind TEXT NOT NULL,
        scope TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (kind, scope, name)
    )""",
    """CREATE TABLE changes (
        number INTEGER PRIMARY KEY,
        who TEXT NOT NULL,
        time TEXT NOT NULL,
        what TEXT NOT NULL,
        undoes INTEGER UNIQUE REFERENCES changes
    )""",
    """CREATE TABLE history (
        change INTEGER NOT NULL REFERENCES changes,
        kind TEXT NOT NULL,
        scope TEXT NOT NULL,
        name TEXT NOT NULL,
        before TEXT,
        after TEXT
    )""",
    "CREATE INDEX history_by_change ON history (change)",
    "CREATE INDEX history_by_place ON history (scope, name)",
)


@contextmanager
def connect(out: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """The default rollback journal is kept: unlike WAL it works on a network drive."""
    path = out / FILE_NAME
    if not create and not path.is_file():
        raise _not_marked(out)
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            if create:
                _create_if_empty(connection)
            _check_version(connection, path)
            yield connection
    except sqlite3.Error as error:
        raise GraderError(f"{path}: {error}. No saved mark was changed.") from error


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All or nothing, and on disk when the block ends. An inner block joins the outer one."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def _is_empty(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _create_if_empty(connection: sqlite3.Connection) -> None:
    with transaction(connection):
        if _is_empty(connection):
            for statement in SCHEMA:
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {VERSION}")


def _check_version(connection: sqlite3.Connection, path: Path) -> None:
    if _is_empty(connection):
        raise _not_marked(path.parent)
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise GraderError(f"{path} was not written by grader. Choose another output folder.")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise GraderError(
            f"{path} was written by a newer grader (its format is version {version}, and this one "
            f"reads {VERSION}). Upgrade grader to use it."
        )


def _not_marked(out: Path) -> GraderError:
    return GraderError(f"{out} holds no marks. Give the folder that `grader mark -o` wrote.")
