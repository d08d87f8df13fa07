"""Adding many entries at once, while holding the file against other writers only to write them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from monograde.project.log import descriptions
from monograde.project.log.casebook import Casebook
from monograde.project.log.project_file import ProjectFile
from monograde.project.shapes import Imported, LeftOut, Logged
from monograde.project.store.entries import Entry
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

    @property
    def next_number(self) -> int:
        return self.revision + len(self.entries) + 1

    def add(self, answer: Entry, reasons: Iterable[Entry]) -> None:
        """A new answer, with reasons that are undone with it."""
        number = self.next_number
        self.entries.append(answer)
        for reason in reasons:
            self.add_reason(answer, number, reason.with_facts(joint=True))

    def add_reason(self, answer: Entry, number: int, reason: Entry) -> None:
        """A reason for the entry with this `number`, on the case and by the grader of `answer`."""
        case = answer.position, answer.case_id, answer.case_values
        said = reason.low, reason.high, answer.grader
        draft = Entry(0, "", "reason", *case, *said, target=number, detail=reason.detail)
        self.entries.append(draft.in_part(answer.part))


def bring(file: ProjectFile, source: str, make_plan: Callable[[Casebook], Plan]) -> Imported:
    """Record a plan, all or nothing. It is made again if another process has written meanwhile."""
    plan = make_plan(file.refreshed())
    if plan.entries:
        with file.writing() as book:
            if book.history.revision != plan.revision:
                plan = make_plan(book)
            file.append(plan.entries)
    kinds = [entry.kind for entry in plan.entries]
    return Imported(
        source=source,
        recorded=kinds.count("answer"),
        revised=plan.revised,
        in_no_row=sum(e.kind == "answer" and e.position is None for e in plan.entries),
        validating=plan.validating,
        reasons=kinds.count("reason"),
        rules=kinds.count("rule"),
        signed="sign" in kinds,
        blank=plan.blank,
        repeated=plan.repeated,
        outdated=plan.outdated,
        unnamed_as=plan.unnamed_as,
        unmatched=plan.unmatched,
        undone_there=plan.undone_there,
        progress=descriptions.progress(file.book),
    )


def new_reasons(book: Casebook, answer: Entry, reasons: Iterable[Entry]) -> list[Entry]:
    """Those that a logged answer was never given. So one that was taken back stays so."""
    past = book.past(book.case(answer), "reason")
    had = {reason_key(reason) for reason in past if reason.target == answer.number}
    return [reason for reason in reasons if reason_key(reason) not in had]


def reason_key(reason: Entry) -> tuple[str | None, frozenset[str]]:
    """What is equal in two reasons that say the same of one answer."""
    return reason.bound, frozenset(map(match_key, reason.facts["columns"]))
