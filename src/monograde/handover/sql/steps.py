"""Values that one SQL expression works out once, and then knows by name."""

from collections.abc import Iterable

from monograde.handover.sql.literals import Dialect, sql_name


class Steps:
    """Named values, in storeys. Each may read the table's columns, and the storeys below it."""

    def __init__(self, dialect: Dialect, headers: Iterable[str]) -> None:
        self.dialect, self.mark = dialect, "step "
        self.values: dict[str, tuple[int, str]] = {}  # for each name, a storey and an expression
        headers = [header.casefold() for header in headers]
        while any(header.startswith(self.mark) for header in headers):
            self.mark = f"_{self.mark}"

    def add(self, expression: str, title: str = "") -> str:
        """Work the expression out, and return its name, which is that of no column."""
        name = f"{self.mark}{len(self.values) + 1}{title and ': '}{title}"
        below = (storey for known, (storey, _) in self.values.items() if known in expression)
        self.values[sql_name(name, self.dialect)] = max(below, default=0) + 1, expression
        return name

    def named(self, expression: str) -> str:
        """SQL that stands for the expression. One that is known already is not added again."""
        same = (known for known, (_, value) in self.values.items() if expression in (known, value))
        return next(same, None) or sql_name(self.add(expression), self.dialect)

    def around(self, expression: str) -> str:
        """The expression, in a subquery that works out the names, if there are any."""
        storeys: dict[int, list[str]] = {}
        for name, (storey, value) in self.values.items():
            storeys.setdefault(storey, ["*"] * (storey > 1)).append(f"{value} AS {name}")
        queries, source = [], ""
        for storey, own in storeys.items():
            # An OFFSET keeps a database from copying a value's expression into each use of it.
            selected = ",\n  ".join(own)
            queries.append(f"storey_{storey} AS (SELECT\n  {selected}{source} LIMIT 1 OFFSET 0)")
            source = f"\nFROM storey_{storey}"
        chain = ",\n".join(queries)
        return f"(WITH {chain}\nSELECT {expression}{source})" if queries else expression
