"""Where the work stands. Nothing here changes the project."""

from monograde.project import describing
from monograde.project.methods.base import Opened
from monograde.project.results import (
    Clash,
    Logged,
    Status,
)


class Looking(Opened):
    def history(self, last: int | None = None, *, before: int | None = None) -> list[Logged]:
        """The log, oldest first: all of it, or the `last` entries `before` an entry number."""
        now = self._now
        end = now.log.revision if before is None else min(max(before - 1, 0), now.log.revision)
        start = 0 if last is None else max(end - last, 0)
        return [describing.logged(now, entry) for entry in now.log.entries[start:end]]

    def status(self) -> Status:
        return describing.status(self._now)

    def clashes(self, limit: int = 100) -> list[Clash]:
        """Pairs of answers that break the order, worst first."""
        return describing.clashes(self._now, limit)
