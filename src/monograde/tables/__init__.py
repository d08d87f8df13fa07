"""The spec, reading and writing files, and turning values into ranks."""

from typing import TYPE_CHECKING

from monograde.lazy import on_first_use

if TYPE_CHECKING:
    from monograde.tables.coding import Cases as Cases
    from monograde.tables.coding import Coding as Coding
    from monograde.tables.coding import encode as encode
    from monograde.tables.column import Column as Column
    from monograde.tables.files.atomic import atomic_write as atomic_write
    from monograde.tables.files.reading import FilePath as FilePath
    from monograde.tables.files.reading import coding_for_file as coding_for_file
    from monograde.tables.files.reading import look_of_file as look_of_file
    from monograde.tables.files.reading import read_batches as read_batches
    from monograde.tables.files.reading import read_cases as read_cases
    from monograde.tables.files.reading import read_table as read_table
    from monograde.tables.files.reading import read_with_look as read_with_look
    from monograde.tables.files.strays import row_texts as row_texts
    from monograde.tables.files.writing import write_table as write_table
    from monograde.tables.frames import as_text as as_text
    from monograde.tables.frames import find_column as find_column
    from monograde.tables.frames import is_frame as is_frame
    from monograde.tables.frames import to_polars as to_polars
    from monograde.tables.grid import make_grid as make_grid
    from monograde.tables.look import Look as Look
    from monograde.tables.names import match_key as match_key
    from monograde.tables.profiling import Profile as Profile
    from monograde.tables.profiling import profile as profile
    from monograde.tables.rows import known_grades as known_grades
    from monograde.tables.rows import row_ids as row_ids
    from monograde.tables.scales import Feature as Feature
    from monograde.tables.settings import FileSettings as FileSettings
    from monograde.tables.spec import Spec as Spec
    from monograde.tables.values import plain_values as plain_values

# Loaded on first use, so that reading a spec waits for no numeric library.
_HOMES = {
    "Cases": ".coding",
    "Coding": ".coding",
    "Column": ".column",
    "Feature": ".scales",
    "FilePath": ".files.reading",
    "FileSettings": ".settings",
    "Look": ".look",
    "Profile": ".profiling",
    "Spec": ".spec",
    "as_text": ".frames",
    "atomic_write": ".files.atomic",
    "coding_for_file": ".files.reading",
    "encode": ".coding",
    "find_column": ".frames",
    "is_frame": ".frames",
    "known_grades": ".rows",
    "look_of_file": ".files.reading",
    "make_grid": ".grid",
    "match_key": ".names",
    "plain_values": ".values",
    "profile": ".profiling",
    "read_batches": ".files.reading",
    "read_cases": ".files.reading",
    "read_table": ".files.reading",
    "read_with_look": ".files.reading",
    "row_ids": ".rows",
    "row_texts": ".files.strays",
    "to_polars": ".frames",
    "write_table": ".files.writing",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = on_first_use(__name__, _HOMES)
