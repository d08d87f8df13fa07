"""Drafts, by which a file is written all at once or not at all."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monograde.errors import TableError

_DRAFTS = ".monograde-draft-"
_LOCK = ".monograde-lock"
_GRACE = 60  # seconds in which the maker of a folder of drafts may still be about to lock it


@contextmanager
def atomic_write(
    path: str | os.PathLike[str], last_check: Callable[[], None] | None = None
) -> Iterator[Path]:
    """Give a temporary path to write to, which takes the place of `path` when the block ends.

    If the block fails, or the disk is full, `path` stays as it was and nothing is left behind.
    A file that is replaced keeps its permissions, and a link keeps pointing at it.
    `last_check` is called just before that, and may raise.
    """
    if Path(path).parent.name.startswith(_DRAFTS):  # It is a draft already.
        yield Path(path)
        return
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise TableError(f"Cannot write {path}: it is not an ordinary file.", remedy="Name a file.")
    try:
        with draft_of(target.with_name(Path(path).name)) as draft:
            if target.exists():
                draft.chmod(target.stat().st_mode | 0o600)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            if last_check:
                last_check()
            draft.replace(target)
    except OSError as error:
        raise TableError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed.",
            remedy="Check that the folder exists and has room, and that no other program has the "
            "file open.",
        ) from None


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """An empty file with the target's name, in a folder beside it that lasts for the block.

    A killed process cannot remove its folder, but does let go of the lock in it. So the next draft
    made in the same place clears such folders away, and spares those that are still in use.
    """
    for other in target.parent.glob(f"{_DRAFTS}*"):
        if _is_abandoned(other):
            shutil.rmtree(other, ignore_errors=True)
    folder = target.with_name(f"{_DRAFTS}{secrets.token_hex(4)}")
    folder.mkdir()
    try:
        with (folder / _LOCK).open("wb") as lock:
            with suppress(OSError):  # where a disk has no locks, nothing counts as abandoned
                _hold(lock.fileno())
            draft = folder / target.name
            draft.touch()
            yield draft
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    try:
        if all(file.name == _LOCK for file in folder.iterdir()):
            return time.time() - folder.stat().st_mtime > _GRACE
        with (folder / _LOCK).open("ab") as lock:
            _hold(lock.fileno())
    except OSError:
        return False
    return True


def _hold(descriptor: int) -> None:
    """Lock a file until it is closed, or raise OSError."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
