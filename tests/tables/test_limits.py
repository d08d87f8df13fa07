import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from monograde.tables import limits, read_batches
from tests.tables.helpers import saved

REFUSE_ALL = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from monograde.errors import LimitError
from monograde.tables import read_table
for path in sys.argv[1:]:
    try:
        read_table(path)
    except LimitError as error:
        print(error)
"""


def oversized_files(folder):
    """Each file is past one limit, and comes with the words that its refusal must hold."""
    yield saved(folder, "a\n" + "1\n" * (limits.MAX_ROWS + 1), "long.csv"), "rows in long.csv"
    yield saved(folder, "a," * limits.MAX_COLUMNS + "a\n", "wide.csv"), "columns in wide.csv"
    yield saved(folder, "a\n" + "x" * (limits.MAX_ROW_BYTES + 1), "row.csv"), "row.csv, line 2"

    with (folder / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_TABLE_BYTES + 1)
    yield folder / "huge.csv", "bytes in huge.csv"

    with gzip.open(folder / "long.gz", "wb") as file:
        file.write(b"1\n" * (limits.MAX_ROWS + 2))
    yield folder / "long.gz", "rows in long.gz"

    ods = zipfile.ZipFile(Path(__file__).parent / "files" / "05-percent.ods")
    with ods, zipfile.ZipFile(folder / "sparse.ods", "w") as archive:
        many = b'<table:table-row table:number-rows-repeated="90000000" '
        archive.writestr(
            "content.xml", ods.read("content.xml").replace(b"<table:table-row ", many, 1)
        )
    yield folder / "sparse.ods", "cells in a sheet of sparse.ods"

    pl.select(a=pl.repeat(True, limits.MAX_ROWS + 1)).write_parquet(folder / "long.parquet")
    yield folder / "long.parquet", "rows in long.parquet"

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = "x"
    book.save(folder / "sparse.xlsx")
    yield folder / "sparse.xlsx", "cells in a sheet of sparse.xlsx"

    with zipfile.ZipFile(folder / "packed.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.infolist()[0].file_size = limits.MAX_WORKBOOK_BYTES + 1
    yield folder / "packed.xlsx", "once it is unpacked"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_files_past_a_limit_are_refused_within_two_gigabytes(tmp_path):
    paths, causes = zip(*oversized_files(tmp_path), strict=True)
    done = subprocess.run(
        [sys.executable, "-c", REFUSE_ALL, *paths], capture_output=True, text=True
    )
    assert done.stderr == ""
    for cause, message in zip(causes, done.stdout.splitlines(), strict=True):
        assert cause in message


def test_batches_have_no_limit_on_rows(tmp_path):
    rows = limits.MAX_ROWS + 1
    pl.select(a=pl.int_range(rows) % 7).write_parquet(tmp_path / "long.parquet")
    heights = [batch.height for batch in read_batches(tmp_path / "long.parquet")]
    assert sum(heights) == rows
    assert max(heights) <= 200_000


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    stated = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert len(stated) > 5
    assert [value for value in stated if f"| {value:,} |" not in manual] == []
