"""Files that the page has sent. They are held in memory, and touch the disk only while read."""

import io
import re
import secrets
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from monograde.errors import MonogradeError, StaleError, TableError
from monograde.web.guard import UPLOAD_LIMIT
from monograde.web.names import file_name

MOST_HELD = 16  # files
MOST_BYTES_HELD = 2 * UPLOAD_LIMIT
_NO_DOCUMENT = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/)|/$")  # hidden, a lock file or a folder


@dataclass(frozen=True)
class Upload:
    """A file under a name that is safe on any disk."""

    name: str
    content: bytes

    @classmethod
    def named(cls, name: str, content: bytes) -> "Upload":
        given = PurePosixPath(name.replace("\\", "/"))
        suffix = file_name(given.suffix, "")[:10]
        return cls(file_name(given.stem, "Your file") + (suffix and f".{suffix}"), content)

    def unpacked(self) -> list["Upload"]:
        """The files in a zip archive, but for hidden ones. Any other file is itself."""
        if not self.name.lower().endswith(".zip"):
            return [self]
        remedy = "Unpack it, and drop the sheets themselves."
        try:
            with ZipFile(io.BytesIO(self.content)) as archive:
                files = [f for f in archive.infolist() if not _NO_DOCUMENT.search(f.filename)]
                if files and sum(file.file_size for file in files) <= UPLOAD_LIMIT:
                    return [Upload.named(file.filename, archive.read(file)) for file in files]
        except (BadZipFile, RuntimeError, EOFError, zlib.error):
            raise TableError(f"{self.name} is damaged or has a password.", remedy=remedy) from None
        raise TableError(f"{self.name} is empty, or too large once unpacked.", remedy=remedy)

    @contextmanager
    def path(self) -> Iterator[Path]:
        """A private copy, alone in a folder that is removed afterwards with all that it holds.

        Mistakes raised meanwhile name the file, and not that folder.
        """
        with TemporaryDirectory(prefix="monograde-") as folder:
            path = Path(folder, self.name)
            path.write_bytes(self.content)
            try:
                yield path
            except MonogradeError as error:
                error.place = error.place.replace(str(path), self.name)
                error.cause = error.cause.replace(str(path), self.name)
                raise


class Uploads:
    """The latest files, each under a random id. The page sends one again if it has gone."""

    def __init__(self) -> None:
        self._held: dict[str, Upload] = {}
        self._lock = threading.Lock()

    def add(self, name: str, content: bytes) -> str:
        id = secrets.token_urlsafe(12)
        with self._lock:
            self._held[id] = Upload.named(name, content)
            while len(self._held) > MOST_HELD or self._size() > MOST_BYTES_HELD:
                del self._held[next(iter(self._held))]
        return id

    def __getitem__(self, id: str) -> Upload:
        with self._lock:
            if id not in self._held:
                raise StaleError("monograde no longer holds that file.", setting="upload")
            self._held[id] = self._held.pop(id)  # the one used last goes last
            return self._held[id]

    def _size(self) -> int:
        return sum(len(upload.content) for upload in self._held.values())
