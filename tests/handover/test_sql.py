"""What SQL gives for odd cells, in each real database, for rules and for a scorecard."""

from datetime import UTC, datetime

import polars as pl
import pytest

from monograde import Learner, MonogradeError, Spec
from monograde.handover.rules import make_rules
from monograde.handover.scorecard.fitting import make_scorecard
from monograde.learning import Answer
from tests.handover.judges import (
    DATABASES,
    duckdb_session,
    in_duckdb,
    in_postgres,
    in_sqlite,
    postgres_session,
)

each_database = pytest.mark.parametrize("database", DATABASES)


def both(low, high, entry="up"):
    """The rules and the scorecard of one column, whose two values are graded no and yes."""
    table = pl.DataFrame({"a": [low, high]})
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": entry}})
    learner = Learner(table, spec=spec)
    learner.replay([Answer(0, 0, 0), Answer(1, 1, 1)])
    return make_rules(learner, table, spec), make_scorecard(learner, table, spec)


@each_database
def test_a_cell_that_cannot_be_read_gives_null(database):
    judge, dialect = DATABASES[database]
    days = datetime(2024, 1, 1), datetime(2024, 1, 2)
    for values, cells in (
        ((1, 2), ["1 234", "10-20", "1,5", "$9", "5", "inf", "1e", "-", ""]),
        ((1, 2), [float("inf"), float("-inf")]),
        (days, ["2024-13-45", "2024-02-31", "soon", "02/01/2024", "2024-01-05 junk", "2024"]),
        (days, [20240105]),
        (("x", "y", ["x", "y"]), ["z", "xy"]),
        ((False, True), ["maybe", "2"]),
    ):
        for form in both(*values):
            assert judge(form.sql(dialect), pl.DataFrame({"a": cells})) == [None] * len(cells)


@each_database
def test_nan_is_a_blank(database):
    judge, dialect = DATABASES[database]
    for form in both(1.5, 2.5, {"order": "up", "blank": "lowest"}):
        new = pl.DataFrame({"a": [float("nan"), None, 3.0]})
        assert judge(form.sql(dialect), new) == ["no", "no", "yes"]


@pytest.mark.parametrize("judge, dialect", [(in_duckdb, "duckdb"), (in_postgres, "postgres")])
def test_32_bit_floats_and_the_sessions_time_zone_change_nothing(judge, dialect):
    for form in both(0.6, 0.7):
        new = pl.DataFrame({"a": [0.6, 0.7]}, schema={"a": pl.Float32})
        assert judge(form.sql(dialect), new) == ["no", "yes"]
    hours = [datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (11, 12)]
    for form in both(*hours):
        for new in (hours, [hour.replace(tzinfo=None) for hour in hours]):
            assert judge(form.sql(dialect), pl.DataFrame({"a": new}), True) == ["no", "yes"]


def test_an_offset_in_text_is_applied_or_gives_null():
    new = pl.DataFrame(
        {"a": ["2024-01-01T13:00+02:00", "2024-01-01 07:00:00-05:00", "2024-01-01T12:00:00Z"]}
    )
    for form in both(datetime(2024, 1, 1, 11), datetime(2024, 1, 1, 12)):
        assert in_sqlite(form.sql("sqlite"), new) == ["no", "yes", "yes"]
        assert in_duckdb(form.sql("duckdb"), new[1:], True) == ["yes", "yes"]
        assert in_sqlite(form.sql(), new) == in_duckdb(form.sql(), new) == [None, None, "yes"]


@pytest.mark.parametrize(
    "values", [(1, 2), ("x", "y", "same"), ("a", "b", ["a", "b"]), (False, True)]
)
def test_a_missing_column_or_an_odd_type_gives_null_and_no_error(values):
    for form in both(*values):
        assert in_sqlite(form.sql(), pl.DataFrame({"other": [1]})) == [None]
        for cell in ("INTERVAL '1 hour'", "ARRAY[1]", "'a'::BYTEA"):
            rows = f"FROM (VALUES ({cell}), ({cell})) AS cases(a)"
            for sql in (form.sql(), form.sql("duckdb")):
                assert duckdb_session(False).sql(f"SELECT {sql} {rows}").fetchall() == [(None,)] * 2
            assert (
                postgres_session(False).run(f"SELECT {form.sql('postgres')} {rows}") == [[None]] * 2
            )


def test_postgres_grades_a_case_of_constants():
    for form in (*both(1, 2), *both(1, 2, [1, 2])):
        for cell in ("2", "2.0", "2::REAL", "2::FLOAT8"):
            query = f"SELECT {form.sql('postgres')} FROM (SELECT {cell} AS a) AS one"
            assert postgres_session(False).run(query) == [["yes"]]


def test_postgres_reads_a_domain_as_its_type_or_gives_null():
    sql = both(0.2, 0.3)[1].sql("postgres")
    for contrary, grades in ((False, [["no"], ["yes"]]), (True, [[None], [None]])):
        db = postgres_session(contrary)
        db.run("CREATE DOMAIN pg_temp.share AS FLOAT8")
        rows = "unnest('{0.29999999999999993, 0.3}'::pg_temp.share[]) AS a"
        assert db.run(f"SELECT {sql} FROM {rows}") == grades


def test_postgres_reads_a_float_in_full_whatever_its_text():
    new = pl.DataFrame({"a": [0.29999999999999993, 0.3]})
    assert in_postgres(both(0.2, 0.3)[1].sql("postgres"), new, contrary=True) == ["no", "yes"]


@pytest.mark.parametrize("database", ["sqlite", "duckdb", "postgres"])
def test_with_a_dialect_a_line_break_around_a_level_is_trimmed(database):
    judge, dialect = DATABASES[database]
    for form in (*both("x", "y", ["x", "y"]), *both("x", "y", "same")):
        assert judge(form.sql(dialect), pl.DataFrame({"a": ["x\r", "\ty\r\n"]})) == ["no", "yes"]


def test_an_unknown_dialect_is_refused():
    for form in both(1, 2):
        with pytest.raises(MonogradeError, match=r"no SQL dialect 'oracle'.*'postgres'"):
            form.sql("oracle")
