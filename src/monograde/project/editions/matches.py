"""Finding a case again in another edition of its table.

With an id column, a case is the row with the same id, provided that its ordered columns are
unchanged. Without one, a row's number means nothing, and a case is the row that is equal in every
column that both tables have. In any doubt a case is not found: its answer then counts by its
own values, whereas an answer on the wrong row would spoil others silently.
"""

from collections.abc import Callable

import polars as pl

from monograde.project.editions.edition import Edition
from monograde.project.store.entries import Place
from monograde.tables import as_text, cells_of, column_key, find_column


def follow(rows: list[int], old: Edition, new: Edition) -> list[Place]:
    """Where these rows of `old` are in `new`."""
    if old.table is new.table or old.table.equals(new.table):
        return [Place(row) for row in rows]
    key = column_key(old.table.columns, new.table.columns)
    old_names = set(map(key, old.table.columns))
    shared = [name for name in dict.fromkeys(map(key, new.table.columns)) if name in old_names]
    old_ordered, ordered = (_ordered(edition, key) for edition in (old, new))
    if not ordered & set(shared):
        return [Place(None, "left") for _ in rows]
    new_id = find_column(new.table, new.spec.id) if new.spec.id else ""
    id_name = next((name for name in shared if name == key(new_id)), None)
    compared = [name for name in shared if id_name is None or name in ordered or name == id_name]
    # An ordered column that only one table has can tell apart rows that look like copies.
    dropped = _keys(old.shown, sorted(old_ordered - set(shared)), set())
    added = _keys(new.shown, sorted(ordered - set(shared)), set())

    found: dict[int, int] = {}
    # As parsed, so that "1,5" in a CSV file is 1.5 in its workbook; then as written, so that a
    # spec which reads a cell in a new way does not make it another cell.
    readings = [
        (_parsed(old, ordered, key), _parsed(new, old_ordered, key), {id_name}),
        (old.table, new.table, {id_name, *ordered}),
    ]
    for before, after, exact in readings:
        taken = set(found.values())
        pairs = _pairs(
            rows,
            _distinguishable(_keys(before, compared, exact), dropped),
            _distinguishable(_keys(after, compared, exact), added),
        )
        found |= {was: now for was, now in pairs if was not in found and now not in taken}
        if len(found) == len(set(rows)):
            break

    if id_name is None:
        return [Place(found[r]) if r in found else Place(None, "changed or left") for r in rows]
    old_ids = _keys(old.table, [id_name], {id_name}).to_series().gather(rows)
    stayed = old_ids.is_in(_keys(new.table, [id_name], {id_name}).to_series().implode())
    return [
        Place(found[row]) if row in found else Place(None, "changed" if there else "left")
        for row, there in zip(rows, stayed, strict=True)
    ]


def _distinguishable(keys: pl.DataFrame, unshared: pl.DataFrame) -> pl.DataFrame:
    """The keys with their `row`, less those that are equal only for want of `unshared`."""
    rows = keys.with_row_index("row")
    if not unshared.width:
        return rows
    rows = rows.with_columns(unshared.to_struct("unshared"))
    return rows.filter(pl.col("unshared").n_unique().over(keys.columns) == 1).drop("unshared")


def _pairs(rows: list[int], before: pl.DataFrame, after: pl.DataFrame) -> list[tuple[int, int]]:
    """Join equal rows. Exact copies are interchangeable, so the n-th goes with the n-th."""
    key = before.drop("row").columns
    is_wanted = pl.col("row").is_in(rows)
    wanted = before.filter(is_wanted)
    before, after = (
        side.join(wanted, on=key, how="semi", nulls_equal=True, maintain_order="left").with_columns(
            copy=pl.int_range(pl.len()).over(key)
        )
        for side in (before, after)
    )
    joined = before.filter(is_wanted).join(after, on=[*key, "copy"], nulls_equal=True)
    return joined.select("row", "row_right").rows()


def _ordered(edition: Edition, key: Callable[[str], str]) -> set[str]:
    return {key(find_column(edition.table, name)) for name in edition.spec.sources}


def _parsed(edition: Edition, ordered: set[str], key: Callable[[str], str]) -> pl.DataFrame:
    """The table, with those of its ordered columns parsed that the other spec orders too."""
    plain = (edition.parsed[n].alias(find_column(edition.table, n)) for n in edition.spec.sources)
    return edition.table.with_columns(cells for cells in plain if key(cells.name) in ordered)


def _keys(frame: pl.DataFrame, columns: list[str], exact: set[str | None]) -> pl.DataFrame:
    """These columns as text. Unless `exact`, it is equal where only a file's form differs."""
    return pl.DataFrame(
        [
            _key(cells_of(frame, name), exact=name in exact).alias(f"key {number}")
            for number, name in enumerate(columns)
        ]
    )


def _key(column: pl.Series, *, exact: bool) -> pl.Series:
    text = as_text(column).str.strip_chars().replace("", None)
    if exact:  # "1.10" and "1.1", or "a" and "A", are different ids
        return text.str.strip_suffix(".0") if column.dtype.is_float() else text
    return (
        text.str.to_lowercase()
        .str.replace(r"^(-?\d+),(\d\d?|\d{4,})$", "${1}.${2}")
        .str.replace(r"^(-?\d+)(?:\.0*|(\.\d*[1-9])0+)$", "${1}${2}")
        .str.replace(r"[ t]00:00:00(\.0+)?$", "")
    )
