"""Where the work stands. Nothing here changes the project."""

from typing import TYPE_CHECKING

from monograde.project.log import descriptions
from monograde.project.methods.base import Opened
from monograde.project.shapes import (
    Advice,
    Blanks,
    Clash,
    Logged,
    Status,
)

if TYPE_CHECKING:
    from monograde.project.results.decision_tables import Definitions


class Looking(Opened):
    def history(self, last: int | None = None, *, before: int | None = None) -> list[Logged]:
        """The log, oldest first: all of it, or the `last` entries `before` an entry number."""
        now = self._now
        end = now.log.revision if before is None else min(max(before - 1, 0), now.log.revision)
        start = 0 if last is None else max(end - last, 0)
        return [descriptions.logged(now, entry) for entry in now.log.entries[start:end]]

    def status(self) -> Status:
        from monograde.project.results import status

        return status.status(self._now)

    def advice(self) -> Advice:
        """The `advice` of `status` alone."""
        from monograde.project.results import status

        return status.advice(self._now)

    def blanks(self) -> Blanks:
        """The rows that a blank keeps from comparing with others, and the columns that have one."""
        from monograde.project.results import status

        return status.blanks(self._now)

    def definitions(self) -> "Definitions":
        """What the columns, their levels and the grades mean, if an SSVC file said so."""
        from monograde.project.results import decision_tables

        return decision_tables.definitions(self._now)

    def stated_rules(self) -> list[Logged]:
        """The stated rules that are in force, oldest first."""
        from monograde.project.results import status

        return status.stated_rules(self._now)

    def reasons(self, id: str | int) -> list[Logged]:
        """The reasons of the answers that stand on a case."""
        now = self._now
        answers = now.log.answers_on(now.edition.row(id)).values()
        return [
            descriptions.logged(now, r) for answer in answers for r in now.log.reasons_of(answer)
        ]

    def in_words(self, entry: Logged) -> str:
        """A stated rule or a reason as text: "at least high if income is 60 or more"."""
        return descriptions.rule_text(self._cache, entry)

    def clashes(self, limit: int = 100, *, entry: int | None = None) -> list[Clash]:
        """Pairs that break the order, worst first: all, or those that take in one `entry`."""
        from monograde.learning.evidence import slips

        now = self._now
        standing = now.learner().state.standing
        if entry is None:
            return descriptions.clashes(now, slips.worst_clashes(standing, limit))
        places = [place for place, e in enumerate(now.log.counted) if e.number == entry]
        return descriptions.clashes(now, slips.clashes_of(standing, places, limit))

    def reconsider(self) -> list[Logged]:
        """The fewest answers and reasons that account for every clash, likeliest slip first."""
        from monograde.learning.evidence import slips

        now = self._now
        return descriptions.told(now, slips.to_reconsider(now.learner().state.standing))

    def review(self) -> list[Logged]:
        """The answers and reasons that no others imply, likeliest slip first."""
        from monograde.learning.evidence import slips

        now = self._now
        return descriptions.told(now, slips.to_review(now.learner().state.standing))
