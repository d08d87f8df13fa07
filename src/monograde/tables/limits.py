"""The stated limits. Each lies well above real use; docs/files.md lists them."""

from monograde.errors import LimitError

MAX_ROWS = 5_000_000  # of a table held whole; one that is streamed in batches has no limit
MAX_CELLS = 100_000_000  # rows times columns of a table held whole
MAX_COLUMNS = 2_000
MAX_SPEC_COLUMNS = 200
MAX_GRADES = 100
MAX_LEVELS = 1_000  # declared for one column
MAX_PARTS = 200
MAX_COMBINATIONS = 10_000  # of the grades of the parts that one part takes
MAX_FORMULA_SIGNS = 80  # names, numbers, signs and brackets, with those of the formulas it uses
MAX_FORMULA_DEPTH = 6  # of sums and products in one another
MAX_GRID_ROWS = 2_000_000
MAX_TABLE_BYTES = 1_000_000_000  # of a table held whole, unpacked
MAX_WORKBOOK_BYTES = 600_000_000  # unpacked
MAX_SHEET_CELLS = 20_000_000
MAX_ROW_BYTES = 4_000_000  # of one row of a text file
MAX_SPEC_BYTES = 4_000_000
MAX_XML_BYTES = 10_000_000
MAX_XML_DEPTH = 250

_SAMPLE = "Start from a sample of the rows, and then apply that project to the rest."


def check_limit(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuse a `count` past its limit. `what` reads like "rows in loans.csv"."""
    if count > limit:
        raise LimitError(f"Too many {what}: the limit is {limit:,}.", remedy=remedy)


def check_size(rows: int, columns: int, place: str) -> None:
    """Refuse a table that is too large to hold whole."""
    check_limit(columns, MAX_COLUMNS, f"columns in {place}", "Remove those that are not needed.")
    check_limit(rows, MAX_ROWS, f"rows in {place}", _SAMPLE)
    check_limit(rows * columns, MAX_CELLS, f"cells in {place}", _SAMPLE)


def check_bytes(size: int, place: str) -> None:
    """Refuse a table that takes too much memory to hold whole."""
    check_limit(size, MAX_TABLE_BYTES, f"bytes in {place}", _SAMPLE)
