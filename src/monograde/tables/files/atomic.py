"""Replace a file all at once, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monograde.errors import TableError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path to write to, which takes the place of `path` when the block ends.

    If the block fails, or the disk is full, `path` stays as it was and nothing is left behind.
    A file that is replaced keeps its permissions, and a link keeps pointing at it.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise TableError(f"Cannot write {path}: it is not an ordinary file. Give a file's name.")
    draft = target.with_name(f".monograde-{secrets.token_hex(6)}{target.suffix}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise TableError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed. Check that the "
            "folder exists and has room, and that no other program has the file open."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
