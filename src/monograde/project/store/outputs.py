"""What every writer goes through, so that no file of the user's is destroyed.

A file may be replaced if monograde wrote it and nothing has changed it since. Its content cannot
show that: a CSV file has no place for a mark, and an edited export looks like an export. So the
mark is in the file's modification time, whose last six digits are set from a digest of its bytes.
It follows a file that is renamed, needs no other file, and is lost when any program saves it.
A disk that rounds times cannot hold it, and for such a disk the user's home keeps the digest.
"""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from monograde.errors import ProjectError
from monograde.project.store import is_project

_TICK = 100  # nanoseconds: the finest time that NTFS keeps
_SPAN = 1_000_000 * _TICK  # a mark moves the time back by less than a tenth of a second


@contextmanager
def guarded(
    out: str | os.PathLike[str],
    *,
    inputs: Iterable[object] = (),
    force: bool = False,
    to_fill_in: bool = False,
) -> Iterator[Path]:
    """Give a draft to write to, which becomes `out` unless that would destroy something.

    `inputs` is what the work reads; any that is no path, such as a frame, is passed over. `force`
    lets any file be replaced but a project. A file `to_fill_in`, such as a sheet of questions, may
    be open on somebody's screen: it is never taken for untouched output, nor does it replace any.
    """
    from monograde.tables import atomic_write

    path = Path(out)
    check = partial(refuse_to_destroy, path, inputs=inputs, force=force, to_fill_in=to_fill_in)
    check()
    with atomic_write(path, check) as draft:  # A file may be saved there while the work runs.
        yield draft
        if not to_fill_in:
            with suppress(OSError, RuntimeError):  # an unmarked file only takes `force` to replace
                _mark(draft, path)


def refuse_to_destroy(
    out: str | os.PathLike[str],
    *,
    inputs: Iterable[object] = (),
    force: bool = False,
    to_fill_in: bool = False,
) -> None:
    """The check of `guarded` alone, to be made before long work."""
    path = Path(out)
    if not path.is_file() or path.stat().st_size == 0:
        return
    if is_project(path):
        raise ProjectError(
            f"{path} is a project file, which is never overwritten.", remedy="Name another file."
        )
    if force:
        return
    files = [Path(given) for given in inputs if isinstance(given, str | os.PathLike)]
    if any(file.exists() and path.samefile(file) for file in files):
        cause = "is the file that is being read"
    elif to_fill_in:
        cause = "exists already, and may hold grades that are not recorded yet"
    elif not path.stat().st_mode & stat.S_IWUSR:
        cause = "exists already, and is read-only"
    elif not _is_untouched(path):
        cause = "exists already, and monograde did not write it, or it has been saved since"
    else:
        return
    raise ProjectError(
        f"{path} {cause}.",
        remedy="Name another file, or replace it with --force (force=True in Python).",
        setting="force",
    )


def _mark(draft: Path, path: Path) -> None:
    digest, status = _digest(draft), draft.stat()
    marked = status.st_mtime_ns - (status.st_mtime_ns - _fraction(digest)) % _SPAN
    with suppress(OSError):
        os.utime(draft, ns=(status.st_atime_ns, marked))
    if draft.stat().st_mtime_ns != marked:
        _note_on(path).parent.mkdir(parents=True, exist_ok=True)
        _note_on(path).write_bytes(digest)


def _is_untouched(path: Path) -> bool:
    with suppress(OSError, RuntimeError):  # there is no note, or no home
        digest = _digest(path)
        marked = path.stat().st_mtime_ns % _SPAN == _fraction(digest)
        return marked or _note_on(path).read_bytes() == digest
    return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _fraction(digest: bytes) -> int:
    return int.from_bytes(digest) * _TICK % _SPAN


def _note_on(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return Path.home() / ".cache" / "monograde" / "written" / name
