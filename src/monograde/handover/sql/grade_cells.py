"""How SQL reads the grade that an earlier part of a scorecard gave."""

from monograde.handover.conditions import Condition
from monograde.handover.sql.cells import Cell
from monograde.handover.sql.literals import Dialect, sql_list
from monograde.handover.vocabulary import Vocabulary


class GradeCell(Cell):
    """It is spelt exactly, and is NULL only where that part could not read a cell."""

    def __init__(self, known: Vocabulary, dialect: Dialect) -> None:
        super().__init__(known, dialect)
        self.unreadable, self.blank = [f"{self.name} IS NULL"], "FALSE"

    def passes(self, test: Condition) -> str:
        grades = [one for one in self.known.levels if (one in test.levels) == (test.op == "in")]
        collation = '"C"' if self.dialect == "postgres" else '"binary"'
        among = f"{self.name} COLLATE {collation} IN {sql_list(grades, self.dialect)}"
        return among if grades else "FALSE"

    def amount(self) -> str:
        raise TypeError("No formula takes a part.")

    def holds(self, test: Condition) -> str:
        return self.passes(test)
