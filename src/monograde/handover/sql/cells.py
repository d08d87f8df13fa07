"""What the readers of a column share. No test of theirs can fail on a cell, whatever it holds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from monograde.handover.conditions import Condition
from monograde.handover.sql.literals import Dialect, sql_name
from monograde.handover.vocabulary import Vocabulary

LONGEST_CHAIN = 50  # SQLite refuses an expression 1,000 deep, and each OR in a chain is one level


class Cell(ABC):
    """`unreadable` is tested first, in order. The rest is for the cells that get past it."""

    unreadable: list[str]
    blank: str

    def __init__(self, known: Vocabulary, dialect: Dialect) -> None:
        self.known, self.field, self.dialect = known, known.field, dialect
        self.name = sql_name(self.field.header, dialect)
        if dialect == "postgres":
            self.own = f"COALESCE({self.name}, NULL)"  # A domain gives way to its own type.
            self.type = f"pg_typeof({self.own})::TEXT"
            self.text = f"(to_jsonb({self.name}) #>> '{{}}')"  # JSON minds no DateStyle.
        else:
            self.type, self.text = f"typeof({self.name})", f"CAST({self.name} AS TEXT)"

    @abstractmethod
    def passes(self, test: Condition) -> str:
        """The test, for a cell that is not blank."""

    @abstractmethod
    def amount(self) -> str:
        """The float that a formula takes it for, if it is not blank."""

    def holds(self, test: Condition) -> str:
        """The test, for any cell."""
        if test.or_blank:
            return f"({self.blank} OR {self.passes(test)})"
        return f"NOT ({self.blank}) AND {self.passes(test)}"

    def loses_digits(self) -> str:
        """Whether the cell is a float that its text does not spell in full."""
        if self.dialect == "postgres":
            exact = "WHEN '{}' THEN record_ne(ROW({}), ROW({}::{}))".format
            kinds = (
                exact(kind, self.own, self.text, kind) for kind in ("double precision", "real")
            )
            return f"CASE {self.type} {' '.join(kinds)} END"
        back = f"CAST({self.text} AS DOUBLE) <> CAST({self.name} AS DOUBLE)"
        return f"CASE WHEN {self.type} = 'real' THEN {back} END"


def any_of(tests: Sequence[str]) -> str:
    if len(tests) > LONGEST_CHAIN:
        starts = range(0, len(tests), LONGEST_CHAIN)
        return any_of([any_of(tests[at : at + LONGEST_CHAIN]) for at in starts])
    return "(\n       " + "\n    OR ".join(tests) + "\n  )"
