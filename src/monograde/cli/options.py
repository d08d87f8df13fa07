"""The arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from monograde import project
from monograde.errors import SpecError
from monograde.tables import Spec

ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="The project file.")]
_TABLE = Argument(metavar="TABLE", help="A CSV or TSV file, a workbook, Parquet or JSON Lines.")
TablePath = Annotated[Path, _TABLE]
AnyTable = Annotated[Path | None, _TABLE]
OutFile = Annotated[
    Path, Argument(metavar="OUT", help="The file to write: .csv, .tsv, .xlsx or .parquet.")
]
CaseId = Annotated[str, Argument(metavar="ID", help="The case's id, or its row number.")]
Force = Annotated[
    bool,
    Option("--force", help="Replace a file that monograde did not write, or that has changed."),
]

SpecFile = Annotated[
    Path | None, Option("--spec", metavar="FILE", help="The spec: grades and column orders (TOML).")
]
Up = Annotated[
    list[str] | None,
    Option("--up", metavar="A,B", help="Columns in which more never lowers the grade."),
]
Down = Annotated[
    list[str] | None,
    Option("--down", metavar="C,D", help="Columns in which more never raises the grade."),
]
Grades = Annotated[
    str | None, Option("--grades", metavar="X,Y,Z", help="The grades, lowest first.")
]
Known = Annotated[
    str, Option("--known", metavar="COLUMN", help="The column that holds the known grades.")
]
Review = Annotated[
    bool, Option("--review", help="Ask again what nothing else implies, likeliest slip first.")
]
Part = Annotated[
    str | None,
    Option("--part", metavar="NAME", help='One part of a hierarchy; "final" is the final grade.'),
]
By = Annotated[str | None, Option("--by", metavar="NAME", help="The grader's name.")]
Dialect = Annotated[
    Literal["sqlite", "duckdb", "postgres"] | None,
    Option("--dialect", help="The SQL's database. By default it runs in SQLite and DuckDB."),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def load_spec(
    file: Path | None, up: list[str] | None, down: list[str] | None, grades: str | None
) -> Spec:
    """The spec that `--spec`, or else `--up`, `--down` and `--grades`, give."""
    if file is not None:
        if up or down or grades:
            raise SpecError("Give either --spec or --up, --down and --grades, not both.")
        return Spec.load(file)
    return Spec.from_flags(up, down, grades)


def spec_for(
    table: Path | None,
    file: Path | None,
    up: list[str] | None,
    down: list[str] | None,
    grades: str | None,
) -> Spec | None:
    """The same, or None if none is given and the table brings its own."""
    given = file or up or down or grades
    return (
        load_spec(file, up, down, grades) if given or not project.is_decision_table(table) else None
    )


def read_pairs(words: list[str] | None, option: str, names: Sequence[str] = ()) -> dict[str, str]:
    """Each "NAME=VALUE" as a pair. It is cut at the first "=", unless that is in one of `names`."""
    pairs: dict[str, str] = {}
    for word in words or []:
        fitting = [name for name in names if word.casefold().startswith(f"{name.casefold()}=")]
        name = word[: max(map(len, fitting))] if fitting else word.partition("=")[0]
        if name == word or not name.strip() or name.endswith(("<", ">", "!")):
            raise SpecError(
                f"{word!r} is not of the form NAME=VALUE.",
                remedy=f"Give {option} a name, an equals sign and a value, and no other sign.",
            )
        if name.strip() in pairs:
            raise SpecError(f"{option} names {name!r} twice.", remedy="Give it one value.")
        pairs[name.strip()] = word[len(name) + 1 :].strip()
    return pairs


def input_names(spec: Spec) -> list[str]:
    """All that a case, a reason or a rule can name: the columns, and any parts."""
    return [*(spec.columns | spec.sources), *filter(None, spec.parts)]


def read_names(words: list[str] | None, names: Sequence[str]) -> list[str] | None:
    """Names given one to an option, or with commas between. One of `names` may hold a comma."""
    if words is None:
        return None
    whole = {name.casefold() for name in names}
    parts = ([word] if word.strip().casefold() in whole else word.split(",") for word in words)
    return [name.strip() for part in parts for name in part if name.strip()]
