"""Whatever a cell holds, each form gives the project's grade or, visibly, none.

Each scorecard here gives every band of its one column a grade of its own, so no misreading hides.
"""

import random
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache
from math import inf, nan, nextafter

import polars as pl
import pytest

from monograde import MonogradeError, Spec
from monograde.handover.fields import make_fields
from monograde.handover.scorecard import Scorecard, workbook
from monograde.handover.scorecard.fitting.building import built
from monograde.handover.scorecard.fitting.points import Score
from monograde.handover.scorecard.fitting.slots import make_slots
from monograde.handover.scorecard.structure import Structure
from monograde.tables import Look, encode, plain_values
from tests.handover.judges import DATABASES, in_libreoffice

SEED = 0
DAY, NOON, FAR = date(2024, 1, 9), datetime(2024, 1, 9, 12), date(2999, 12, 31)
CITIES = [
    "İzmir",
    "Izmir",
    "Köln",
    "Essen",
    "New York",
    "Côte d'Or",
    "Việt",
    "Москва",
    "ΟΔΟΣ",
    "서울",
]
UNLISTED = ["Bölge 11", "Австрия", "Gießen"]  # in the table, but not on the card
WIDE, NARROW = pl.Decimal(38, 18), pl.Decimal(5, 2)

# Each column: its entry in the spec, the table's cells, and other cells that must be read too.
COLUMNS = {
    "levels": (["Kötü", "Orta", "İyi", "very high"], ["Kötü", "İyi"], ["ORTA\xa0", "Very  High"]),
    "open": ("same", CITIES + UNLISTED, [" İzmir\xa0", "new\xa0york", "IZMIR", "Paris", "東京"]),
    "aliases": (
        {
            "levels": ["None", "Public PoC"],
            "aliases": {"poc": "Public PoC", "NA": "None", "0": "None"},
        },
        ["None", "Public PoC"],
        ["POC ", "na", 0],
    ),
    "open aliases": (
        {"order": "same", "aliases": {"Cologne": "Köln", "Münih": "München"}},
        ["Köln", "Münih"],
        ["COLOGNE", "München", "Paris"],
    ),
    "tiers": ([0, 1, 2.5, 30], [0.0, 1.0, 2.5, 30.0], [Decimal("30.00"), Decimal("2.50"), 1, True]),
    "shares": (["5%", "25%"], ["5%", "25%"], [0.25]),
    "open numbers": ("same", [-3.0, 0.0, 0.5, 7.0], [Decimal("7.00"), -3, 4.0, Decimal("4.50")]),
    "open days": ("same", [DAY, date(2024, 9, 1)], [datetime(2024, 1, 9), date(2024, 3, 3)]),
    "open moments": ("same", [NOON, datetime(2024, 9, 1)], [date(2024, 9, 1)]),
    "open truths": ("same", [True, False], ["TRUE"]),
    "truths": ("up", [False, True], [Decimal("1.00"), 0, "true"]),
    "numbers": (
        {"order": "up", "codes": {"999": 0}, "missing": [-1]},
        [0.2, 0.3, 0.7, 5.0, 1e15, 3e20],
        [Decimal("999.00"), 999, Decimal("-1.00"), Decimal("0.70"), -7],
    ),
    "huge": ("up", [2**60 + 1, 2**60 + 2], [2**59]),
    "percents": ("down", ["10%", "60%", "150%"], []),
    "days": (
        {"order": "up", "codes": {str(FAR): "2024-01-01"}, "missing": ["1950-01-01"]},
        [datetime(2024, 1, 8), NOON, NOON + timedelta(hours=1)],
        [DAY, FAR, datetime(2999, 12, 31), date(1950, 1, 1)],
    ),
}
# What any column may be given.
STRAYS = [
    *[
        "",
        " ",
        "NA",
        "n/a\xa0",
        "?",
        "x",
        "*",
        "%",
        "inf",
        "true",
        "1",
        "15",
        "0.7",
        "1,000",
        "007",
    ],
    *["2024-01-09", "2023-02-29", "09/01/2024", "2024-01-09T12:00:00", "2024-01-09 25:00"],
    "2024-01-09\t13:00",
    *[0, 1, 3, 15, 45_300_000, 2**60, 2**60 + 2, 1.5, -0.0, 1e-7, 2e15, 1e300, inf, nan, False],
    *[Decimal("0.50"), Decimal("3.00"), DAY, NOON, NOON.replace(tzinfo=UTC), None],
]
SPACES = [" ", "  ", "\xa0", "\t", "\r", "\n", "\u2003", "\u3000", "\u200b", "\ufeff", "\u202f"]
LIKE = {"ss": "ß", "s": "ſ", "k": "\u212a", "'": "’", "-": "−", "i": "İ", "I": "ı", ".": ","}


def respelt(text, rng):
    """The text with a change or two. Most leave it the same value, and some make it another."""
    changes = [
        lambda: "".join(rng.choice([c.upper(), c.lower()]) for c in text),
        lambda: text + rng.choice(SPACES),
        lambda: rng.choice([*SPACES, "+", "0"]) + text,
        lambda: text.replace(" ", rng.choice(SPACES)),
        lambda: unicodedata.normalize("NFD", text),
        lambda: text.replace(*rng.choice([p for p in LIKE.items() if p[0] in text] or [("", "")])),
        lambda: text + rng.choice(["0", ".", ".00", "1"]),
    ]
    for _ in range(rng.randint(1, 2)):
        text = rng.choice(changes)()
    return text


def card_of(table, spec):
    plain = plain_values(table, spec)
    (field,) = make_fields(table, plain, encode(table, spec).coding.reader, Look.of(table)).values()
    listed = plain["a"].filter(~plain["a"].cast(pl.String).is_in(UNLISTED))
    slots = make_slots(replace(field, spellings={}), listed)
    points = pl.arange(slots.heights.shape[1], eager=True).to_numpy()
    grades = tuple(f"g{n}" for n in points)
    empty = Structure(grades, (field,), (), (), ())
    return Scorecard.of(
        built(empty, [slots], Score({0: points}, points[1:], None), []).reading([field])
    )


@cache
def case(name):
    """A scorecard, and columns of many types: for each cell, the project's grade or None, and
    whether every form must read it."""
    entry, cells, usual = COLUMNS[name]
    table = pl.DataFrame({"a": cells})
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": entry}})
    card, coding, rng = card_of(table, spec), encode(table, spec).coding, random.Random(SEED)
    edges = [edge for edge, _ in card.bands["a"].edges]
    words = [str(cell).removesuffix(".0") for cell in [*card.bands["a"].levels, *edges]]
    words += dict(spec.columns["a"].aliases)
    odd = [respelt(word, rng) for word in words for _ in range(max(3, 30 // len(words)))]
    for number in (v for v in [*cells, *edges] if type(v) in (int, float)):
        odd += [number, float(number), nextafter(number, -inf), nextafter(number, inf)]
    odd += [e + timedelta(seconds=s) for e in edges if isinstance(e, date) for s in (-1, 0)]
    odd += [cell.replace(tzinfo=UTC) for cell in odd if isinstance(cell, datetime)]
    usual = [*([0.1, 0.6, 1.5] if name == "percents" else cells), *usual, None]

    by_type = {}
    for place, cell in enumerate([*usual, *STRAYS, *odd]):
        types = [pl.Series([cell]).dtype if cell is not None else pl.Series(usual[:1]).dtype]
        if isinstance(cell, Decimal):
            types = [NARROW, WIDE]
        elif isinstance(cell, float) and abs(cell) < 1e30:
            types.append(pl.Float32)
        for dtype in types:
            by_type.setdefault(dtype, []).append((cell, place < len(usual) and dtype != pl.Float32))

    def by_the_project(rows):
        return [card.grades[grade] for grade in card.positions(coding.plain(rows))]

    columns = {}
    for dtype, pairs in by_type.items():
        column = pl.Series("a", [cell for cell, _ in pairs], dtype)
        grades = cell_by_cell(by_the_project, column)
        assert cell_by_cell(card.predict, column) == grades
        if name == "percents" and dtype.is_numeric():  # SQL and sheets can only write 150% as 1.5.
            for row in (column.cast(pl.Float64).is_between(1, 1.5, "right")).arg_true():
                grades[row] = card.predict({"a": [f"{Decimal(str(column[row])) * 100}%"]})[0]
        columns[dtype] = list(zip(column, grades, (must for _, must in pairs), strict=True))
    return card, columns


def cell_by_cell(grade, column):
    """None for a cell that is refused. Texts are read alone, since one can decide about another."""
    if len(column) == 1 or column.dtype != pl.String:
        with suppress(MonogradeError):
            return list(grade(column.to_frame()))
    if len(column) == 1:
        return [None]
    return [cell_by_cell(grade, column[row : row + 1])[0] for row in range(len(column))]


def faults(rows, grades):
    return [
        (cell, expected, given)
        for (cell, expected, must), given in zip(rows, grades, strict=True)
        if given != expected and (must or given is not None)
    ]


def is_taken_for_another(cell, name):
    """SQLite and LibreOffice hold TRUE as 1, so there the column must tell which is meant."""
    if name == "open truths":
        return cell in (0, 1) and not isinstance(cell, bool)
    return name == "open numbers" and isinstance(cell, bool)


@pytest.mark.parametrize("name", COLUMNS)
def test_every_database_gives_the_projects_grade_or_null(name):
    card, columns = case(name)
    assert {grade for rows in columns.values() for _, grade, _ in rows} >= set(card.grades[1:])
    found = []
    for database, (judge, dialect) in DATABASES.items():
        sql = card.sql(dialect)
        for dtype, rows in columns.items():
            if "sqlite" in database:  # It has no 32-bit floats.
                rows = [
                    r for r in rows if dtype != pl.Float32 and not is_taken_for_another(r[0], name)
                ]
            table = pl.DataFrame({"a": [cell for cell, _, _ in rows]}, {"a": dtype})
            found += [(database, dtype, f) for f in faults(rows, judge(sql, table, contrary=True))]
    assert not found, "\n".join(map(str, found))


def fits_a_sheet(cell, dtype, name):
    """A sheet keeps 15 digits and no time zone, and its dates are numbers."""
    if isinstance(cell, float):
        return dtype == pl.Float64 and abs(cell) < inf and float(f"{cell:.15g}") == cell
    if isinstance(cell, date):
        return not getattr(cell, "tzinfo", None) and name not in ("truths", "numbers", "huge")
    return True


@pytest.mark.filterwarnings("ignore:Cell .* is marked as a date")
def test_libreoffice_gives_the_projects_grade_or_cannot_read(tmp_path, monkeypatch):
    jobs, rows = {}, {}
    for name in COLUMNS:
        card, columns = case(name)
        rows[name] = [
            (cell, grade, must and name != "huge")
            for dtype, some in columns.items()
            for cell, grade, must in some
            if fits_a_sheet(cell, dtype, name) and not is_taken_for_another(cell, name)
        ]
        monkeypatch.setattr(workbook, "ROWS", len(rows[name]))
        jobs[name] = card.xlsx(), [{"a": cell} for cell, _, _ in rows[name]]
    found = []
    for name, grades in in_libreoffice(jobs, tmp_path, contrary=True).items():
        given = [None if grade == "Cannot read a" else grade for grade in grades]
        found += [(name, fault) for fault in faults(rows[name], given)]
    assert not found, "\n".join(map(str, found))
