"""The spec, reading and writing files, and turning values into ranks."""

from monograde.tables.coding import Cases, Coding, encode
from monograde.tables.column import Column
from monograde.tables.files.atomic import atomic_write
from monograde.tables.files.reading import (
    FilePath,
    coding_for_file,
    look_of_file,
    read_batches,
    read_cases,
    read_table,
    read_with_look,
)
from monograde.tables.files.strays import row_texts
from monograde.tables.files.writing import write_table
from monograde.tables.frames import as_text, find_column, is_frame, to_polars
from monograde.tables.grid import make_grid
from monograde.tables.look import Look
from monograde.tables.names import match_key
from monograde.tables.profiling import Profile, profile
from monograde.tables.rows import known_grades, row_ids
from monograde.tables.scales import Feature
from monograde.tables.settings import FileSettings
from monograde.tables.spec import Spec
from monograde.tables.values import plain_values

__all__ = [
    "Cases",
    "Coding",
    "Column",
    "Feature",
    "FilePath",
    "FileSettings",
    "Look",
    "Profile",
    "Spec",
    "as_text",
    "atomic_write",
    "coding_for_file",
    "encode",
    "find_column",
    "is_frame",
    "known_grades",
    "look_of_file",
    "make_grid",
    "match_key",
    "plain_values",
    "profile",
    "read_batches",
    "read_cases",
    "read_table",
    "read_with_look",
    "row_ids",
    "row_texts",
    "to_polars",
    "write_table",
]
