"""Making and opening the file, one transaction at a time."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from monograde.errors import ProjectError
from monograde.project.store import checksums, sanity, schema
from monograde.project.store.contents import Settings, Store
from monograde.project.store.schema import APPLICATION_ID, FORMAT

WAIT_SECONDS = 60  # for another process to finish writing
# The files that SQLite keeps beside a database, and how each begins once it is written.
_SIDE_FILES = {"-journal": b"\xd9\xd5\x05", "-wal": b"\x37\x7f\x06"}
_RECOVER = "`monograde recover PROJECT NEW` saves every answer that is intact to a new project."


@contextmanager
def create(path: Path, strategy: str, seed: int, uid: str = "") -> Iterator[Store]:
    """The transaction that makes a new project file, which appears only when it is complete."""
    from monograde.tables.files.drafts import draft_of

    if os.path.lexists(path):
        raise already_there(path)
    try:
        for suffix in _SIDE_FILES:
            if (owner := Path(str(path).removesuffix(suffix))).is_file() and is_project(owner):
                raise _in_the_way(path, owner)
        _refuse_others_side_files(path)
        with draft_of(path) as draft:
            with _transaction(draft, "IMMEDIATE", path) as sql:
                schema.upgrade(sql, 0)
                store = Store(sql)
                store.add_settings(Settings(uid or uuid.uuid4().hex, strategy, seed))
                yield store
            _give_name(draft, path)
    except FileExistsError:
        raise already_there(path) from None
    except OSError as error:
        raise ProjectError(
            f"Cannot create {path}: {error.strerror}.",
            remedy="Choose a folder that exists and is writable.",
        ) from None


def _give_name(draft: Path, path: Path) -> None:
    """Put a new project in its place, unless another process has taken that meanwhile."""
    if not os.path.lexists(path):  # SQLite would roll a deleted project's journal into this one
        Path(f"{path}-journal").unlink(missing_ok=True)
    try:
        path.hardlink_to(draft)
    except OSError:  # the name is taken, or the disk has no links
        path.touch(exist_ok=False)
        draft.replace(path)
    with suppress(OSError):  # Windows cannot sync a folder, and need not
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def transaction(path: Path, *, write: bool = False, opening: bool = False) -> Iterator[Store]:
    """A consistent view of a project file. What is written is on disk when the block ends.

    Rows are checked as they are read. `opening` also checks the structure of the whole file.
    """
    _require_file(path)
    with _transaction(path, "IMMEDIATE" if write else "DEFERRED", path) as sql:
        version = _format(sql, path)
        migrating = write and version < FORMAT
        if opening or migrating:
            _check_whole(sql, version)
        if migrating:
            schema.upgrade(sql, version)
            if version == 1:
                checksums.add_all(sql)
        yield Store(sql, FORMAT if migrating else version)


def roll_back(path: Path) -> None:
    """Let SQLite take back a write that a crash left half done, before the bytes are read."""
    _require_file(path)
    if Path(f"{path}-journal").exists():
        with suppress(ProjectError), transaction(path):
            pass


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise ProjectError(
            f"There is no project file {path}.",
            remedy="Start one with `monograde init`.",
            setting="path",
        )
    _refuse_others_side_files(path)


def _refuse_others_side_files(path: Path) -> None:
    """SQLite takes any file under a side file's name for its own, and deletes it."""
    for suffix, starts in _SIDE_FILES.items():
        side = Path(f"{path.resolve()}{suffix}")
        with suppress(OSError):
            if _first_page(side)[:3] not in (b"", bytes(3), starts):
                raise _in_the_way(side, path)


def _in_the_way(side: Path, project: Path) -> ProjectError:
    return ProjectError(
        f"{side.name} cannot lie beside the project {project.name}, which needs that name for a "
        "temporary file. Nothing was changed.",
        remedy="Give one of them another name.",
    )


def _format(sql: sqlite3.Connection, path: Path) -> int:
    (application,) = sql.execute("PRAGMA application_id").fetchone()
    (version,) = sql.execute("PRAGMA user_version").fetchone()
    if application == APPLICATION_ID and version > FORMAT:
        raise ProjectError(
            f"{path} has format {version}, from a newer monograde; this one reads up to "
            f"format {FORMAT}. The file is unchanged.",
            remedy="Upgrade monograde to open it. If no newer one has written to it, it is "
            f"damaged: {_RECOVER}",
            setting="release",
        )
    if application != APPLICATION_ID or not schema.has_format(sql, version):
        raise sqlite3.DatabaseError("its tables are not those of its format")
    return version


def _check_whole(sql: sqlite3.Connection, version: int) -> None:
    # The longer check compares each index with its table, which checksums make needless.
    check = "quick_check" if version > 1 else "integrity_check"
    if sql.execute(f"PRAGMA {check}(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("its pages do not fit together")
    if version == 1:
        store = Store(sql, version)
        sanity.check(store, store.entries_after(0))


@contextmanager
def _transaction(file: Path, mode: str, path: Path) -> Iterator[sqlite3.Connection]:
    # One connection for each transaction: it costs little, and any thread may make it.
    # It takes a plain path, since SQLite refuses the URI of a file on a Windows share.
    try:
        sql = sqlite3.connect(file.absolute(), timeout=WAIT_SECONDS, isolation_level=None)
        with closing(sql):
            try:
                sql.execute("PRAGMA synchronous = EXTRA")  # a commit outlasts a power cut
            except UnicodeDecodeError as error:  # SQLite's complaint quotes a damaged schema
                raise sqlite3.DatabaseError("its schema cannot be read") from error
            sql.execute("PRAGMA fullfsync = ON")  # on macOS too, whose fsync leaves it in a cache
            sql.execute(f"BEGIN {mode}")
            yield sql
            sql.execute("COMMIT")  # closing without it rolls back
    except sqlite3.DatabaseError as error:
        raise _in_plain_words(error, file, path) from error
    except UnicodeEncodeError as error:
        raise ProjectError(
            f"{error.object!r} is not valid text, so nothing was saved.", remedy="Type it again."
        ) from error


def _in_plain_words(error: sqlite3.DatabaseError, file: Path, path: Path) -> ProjectError:
    remedy = {
        sqlite3.SQLITE_FULL: "Free some space on the disk, then try again.",
        sqlite3.SQLITE_IOERR: "The disk may be full or unplugged: see to that, then try again.",
        sqlite3.SQLITE_BUSY: "Another program is holding the file: close it, then try again.",
        sqlite3.SQLITE_READONLY: "Make the file and its folder writable, or work on a copy.",
        sqlite3.SQLITE_CANTOPEN: "Check the permissions of the file and its folder.",
    }.get(code := getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if code == sqlite3.SQLITE_READONLY and _first_page(file)[18:19] > b"\2":
        remedy = None  # no permission is wanting: the header's "write version" is damaged
    if remedy or file != path or isinstance(error, sqlite3.DataError | sqlite3.ProgrammingError):
        return ProjectError(
            f"Cannot use {path}: {error}. Nothing was changed.", remedy=remedy or ""
        )
    if not is_project(path):
        return ProjectError(
            f"{path} is not a monograde project.",
            remedy="The project file comes first in every command; start one with "
            "`monograde init PROJECT TABLE`.",
            setting="path",
        )
    return ProjectError(
        f"{path} is damaged, so it was neither used nor changed.",
        remedy=f"Go back to a copy of it. If you have none, {_RECOVER}",
        setting="recover",
    )


def already_there(path: Path) -> ProjectError:
    return ProjectError(
        f"{path} exists already, and a new project never overwrites a file.",
        remedy="Choose another name (the project file comes first), or change a project with "
        "`monograde update`.",
        setting="path",
    )


def is_project(path: Path) -> bool:
    """Is this file a project, even a damaged one, under whatever name or link?"""
    page = _first_page(path)
    if page.startswith(b"SQLite format 3\0"):
        return page[68:72] == b"MGRD" or b"a monograde project is append-only" in page
    return page[68:72] == b"MGRD" and page[21:24] == b"@  "  # three bytes that SQLite fixes


def _first_page(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)
