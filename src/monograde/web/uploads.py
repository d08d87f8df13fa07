"""Files that the page has sent. They are held in memory, and touch the disk only while read."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from monograde.errors import MonogradeError, StaleError
from monograde.web.guard import UPLOAD_LIMIT
from monograde.web.names import file_name

MOST_HELD = 16  # files
MOST_BYTES_HELD = 2 * UPLOAD_LIMIT


@dataclass(frozen=True)
class Upload:
    """A file under a name that is safe on any disk."""

    name: str
    content: bytes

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
        given, id = PurePosixPath(name.replace("\\", "/")), secrets.token_urlsafe(12)
        suffix = file_name(given.suffix, "")[:10]
        safe = file_name(given.stem, "Your file") + (suffix and f".{suffix}")
        with self._lock:
            self._held[id] = Upload(safe, content)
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
