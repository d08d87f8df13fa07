"""Every way of reading a file refuses the same rows."""

import pytest

from monograde.errors import AmbiguousFileError
from monograde.tables import encode, read_batches, read_cases, read_table
from monograde.tables.files import source, text_reader
from tests.tables.helpers import saved, spec_of

COLUMNS = {"income": "up", "debt": "down"}
CODING = encode({"income": [1], "debt": [1]}, spec_of(**COLUMNS)).coding
READERS = [
    lambda path, spec: len(read_table(path, spec)),
    lambda path, spec: sum(map(len, read_batches(path, spec))),
    lambda path, spec: sum(len(cases) for _, cases in read_cases(path, CODING, spec)),
]


@pytest.fixture(autouse=True)
def batches_of_forty_rows(monkeypatch):
    monkeypatch.setattr(source, "BATCH_CELLS", 3 * 40)


def table(folder, rows, first="", last=""):
    cases = "".join(f"r{n},{10 + n % 3},{n % 3 + (n == 0)}\n" for n in range(rows))
    return saved(folder, f"ref,income,debt\n{first}{cases}{last}")


@pytest.mark.parametrize("read", READERS, ids=["whole", "batches", "cases"])
@pytest.mark.parametrize("rows", [3, 159])  # The second leaves one row for the last batch.
@pytest.mark.parametrize(
    ("first", "last", "said"),
    [
        (",-,-\n", "", "line 2: '- -' gives the units"),
        ("", "Total,{income},{debt}\n", "'Total' sums up"),
        ("", ",{income},{debt}\n", "sums up"),
        ("", "Average,11,{mean}\nMax,12,2\n", "'Average' sums up .* 'Max'"),
        ("", "Total,{income},{debt}\n\nSource: the office,,\n", "'Total' sums up .* 'Source"),
    ],
)
def test_a_row_that_is_no_case_is_refused_until_it_is_skipped(
    tmp_path, read, rows, first, last, said
):
    last = last.format(income=11 * rows, debt=rows + 1, mean=(rows + 1) / rows)
    path = table(tmp_path, rows, first, last)
    with pytest.raises(AmbiguousFileError, match=said) as caught:
        read(path, spec_of(**COLUMNS))
    assert read(path, spec_of({"skip_rows": caught.value.choices[0]}, **COLUMNS)) == rows


@pytest.mark.parametrize("last", ["Total Energies,12,1\n", ",12,1\n", "Max,10,0\n"])
def test_a_long_files_last_case_is_one_whatever_its_name(tmp_path, last):
    assert READERS[2](table(tmp_path, 159, last=last), spec_of(**COLUMNS)) == 160


def test_only_the_last_rows_are_held_back(tmp_path, monkeypatch):
    monkeypatch.setattr(text_reader, "BLOCK_BYTES", 400)
    batches = read_batches(table(tmp_path, 200, last="too,short\n"), spec_of(**COLUMNS))
    assert next(batches)["ref"][0] == "r0"  # before the fault is met
