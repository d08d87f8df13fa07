"""Adding many entries at once, while holding the file against other writers only to write them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from monograde.project.log import descriptions
from monograde.project.log.history import History
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Logged
from monograde.project.store.entries import Entry
from monograde.project.team.results import Imported, LeftOut
from monograde.tables import match_key


@dataclass
class Plan:
    """The entries that are to follow `revision`, and what `Imported` will say of the rest."""

    revision: int
    entries: list[Entry] = field(default_factory=list)
    revised: int = 0
    validating: int = 0
    blank: int = 0
    repeated: int = 0
    outdated: int = 0
    unnamed_as: str | None = None
    unmatched: list[LeftOut] = field(default_factory=list)
    undone_there: list[Logged] = field(default_factory=list)

    def add(self, answer: Entry, reasons: Iterable[Entry]) -> None:
        """A new answer, with reasons that are undone with it."""
        self.entries.append(answer)
        number = self.revision + len(self.entries)
        for reason in reasons:
            self.add_reason(answer, number, reason.with_facts(joint=True))

    def add_reason(self, answer: Entry, number: int, reason: Entry) -> None:
        """A reason for the entry with this `number`, on the case and by the grader of `answer`."""
        case = answer.position, answer.case_id, answer.case_values
        said = reason.low, reason.high, answer.grader
        self.entries.append(
            Entry(0, "", "reason", *case, *said, target=number, detail=reason.detail)
        )


def bring(cache: Cache, source: str, make_plan: Callable[[], Plan]) -> Imported:
    """Record a plan, all or nothing. It is made again if another process has written meanwhile."""
    plan = make_plan()
    if plan.entries:
        with cache.writing() as store:
            if cache.log.revision != plan.revision:
                plan = make_plan()
            cache.append(store, plan.entries)
    kinds = [entry.kind for entry in plan.entries]
    return Imported(
        source=source,
        recorded=kinds.count("answer"),
        revised=plan.revised,
        validating=plan.validating,
        reasons=kinds.count("reason"),
        rules=kinds.count("rule"),
        blank=plan.blank,
        repeated=plan.repeated,
        outdated=plan.outdated,
        unnamed_as=plan.unnamed_as,
        unmatched=plan.unmatched,
        undone_there=plan.undone_there,
        progress=descriptions.progress(cache),
    )


class Past:
    """All that a log ever held on each row, with what was undone, revised or overruled."""

    def __init__(self, log: History) -> None:
        self._log = log
        self._answers: dict[int | None, list[Entry]] = defaultdict(list)
        self._reasons: dict[int | None, list[Entry]] = defaultdict(list)
        for entry in log.entries:
            if entry.kind == "answer":
                self._answers[log.row(entry)].append(entry)
            elif entry.kind == "reason":
                self._reasons[entry.target].append(entry)

    def __contains__(self, row: int) -> bool:
        return row in self._answers

    def answers_on(self, row: int | None) -> list[Entry]:
        """Oldest first, under today's names."""
        return [self._log.as_now(entry) for entry in self._answers.get(row, ())]

    def reasons_for(self, answer: Entry) -> list[Entry]:
        """Oldest first, under today's names."""
        return [self._log.as_now(entry) for entry in self._reasons.get(answer.number, ())]

    def new_reasons(self, answer: Entry, reasons: Iterable[Entry]) -> list[Entry]:
        """Those that a logged answer was never given. So one that was taken back stays so."""
        had = set(map(reason_key, self.reasons_for(answer)))
        return [reason for reason in reasons if reason_key(reason) not in had]


def reason_key(reason: Entry) -> tuple[str | None, frozenset[str]]:
    """What is equal in two reasons that say the same of one answer."""
    return reason.bound, frozenset(map(match_key, reason.facts["columns"]))
