"""What calamine does not tell of a workbook: its cells' number formats, and its size beforehand."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

import polars as pl

from monograde.tables.formats import TRUTH, NumberFormat
from monograde.tables.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_limit, check_size

Corner = tuple[int, int]  # a row and a column, from 0

_SCHEMA = pl.Schema({"row": pl.UInt32(), "column": pl.UInt16(), "code": pl.String()})
_FILLED_CELL = r"<(?:\w+:)?c\s[^<>]*[^/<>]>"
_REMEDY = "Clear stray cells, or save the table as CSV or Parquet."

# The codes that a workbook need not spell out (ECMA-376, part 1, section 18.8.30). Those that
# depend on the reader's country, such as the short date, are left out.
_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 15: "d-mmm-yy"}
_BUILT_IN |= {17: "mmm-yy", 18: "h:mm AM/PM", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss"}
_BUILT_IN |= {37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 46: "[h]:mm:ss"}


@dataclass(frozen=True)
class Markup:
    """One sheet's `codes`, a row for each cell with a format; and for ods, its merged ranges."""

    codes: pl.DataFrame = field(default_factory=_SCHEMA.to_frame)
    merged: list[tuple[Corner, Corner]] | None = None


def read_markup(path: Path) -> dict[str, Markup]:
    """Each sheet's markup. A workbook that would fill the memory is refused on the way."""
    if not zipfile.is_zipfile(path):
        return dict(_of_xls(path))
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        what = f"bytes in {path.name} once it is unpacked"
        check_limit(size, MAX_WORKBOOK_BYTES, what, "Save the table as CSV or Parquet.")
        if "content.xml" in archive.namelist():
            return dict(_of_ods(archive.open("content.xml"), path.name))
        return dict(_of_xlsx(archive, path.name))


def _check_extent(rows: int, columns: int, place: str) -> None:
    """A sheet is held as a full rectangle."""
    check_size(0, columns, place)
    what = f"cells in a sheet of {place}, from A1 to the furthest"
    check_limit(rows * columns, MAX_SHEET_CELLS, what, _REMEDY)


def _of_xlsx(archive: zipfile.ZipFile, place: str) -> Iterator[tuple[str, Markup]]:
    parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def elements(part: str, *paths: str) -> list[list[ElementTree.Element]]:
        root = ElementTree.fromstring(archive.read(parts[part]) if part in parts else "<none/>")
        return [root.findall(path) for path in paths]

    spelt, styles = elements("xl/styles.xml", "{*}numFmts/*", "{*}cellXfs/*")
    known = _BUILT_IN | {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in spelt}
    codes = {str(n): known.get(int(xf.get("numFmtId", 0))) for n, xf in enumerate(styles)}
    links = {
        r.get("Id"): r.attrib["Target"] for r in elements("xl/_rels/workbook.xml.rels", "*")[0]
    }
    for sheet in elements("xl/workbook.xml", "{*}sheets/*")[0]:
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = parts.get(posixpath.join("/xl", links.get(link, "")).lower()[1:])
        found, rows, columns = [_SCHEMA.to_frame()], 0, 0
        with archive.open(part) if part else io.BytesIO() as file:
            rest = b""
            while block := file.read(4_000_000):
                xml, _, rest = (rest[-1_000:] + block).rpartition(b">")
                cells = _filled_cells(xml.decode("latin-1") + ">")
                last_row, last_column, _ = cells.max().row(0)
                rows, columns = max(rows, last_row or 0), max(columns, last_column or 0)
                _check_extent(rows + 1, columns + 1, place)
                code = pl.col("code").replace_strict(codes, default=None, return_dtype=pl.String)
                found.append(cells.with_columns(code).drop_nulls().cast(_SCHEMA))
        yield sheet.attrib["name"], Markup(pl.concat(found))


def _filled_cells(xml: str) -> pl.DataFrame:
    """The row, the column and the number of the style of each cell in a piece of a sheet."""
    tags = pl.Series([xml]).str.extract_all(_FILLED_CELL).explode()
    places = tags.str.extract(r"""\sr=["']([A-Za-z]{1,3}[0-9]{1,9})""").str.to_uppercase()
    letters = places.str.strip_chars_end("0123456789")
    numbers = {
        name: sum((ord(letter) - 64) * 26**power for power, letter in enumerate(name[::-1])) - 1
        for name in letters.drop_nulls().unique()
    }
    return pl.select(
        row=places.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.Int64) - 1,
        column=letters.replace_strict(numbers, default=None, return_dtype=pl.Int64),
        code=tags.str.extract(r"""\ss=["']([0-9]+)""").fill_null("0"),
    )


def _of_xls(path: Path) -> Iterator[tuple[str, Markup]]:
    """An xls sheet has 65,536 rows and 256 columns at most, which is within the limits."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            path, io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from None
    with book:
        keys = [style.format_key for style in book.xf_list]
        codes = [
            _BUILT_IN.get(key) if key < 50 else book.format_map[key].format_str for key in keys
        ]
        for name in book.sheet_names():
            sheet = book.sheet_by_name(name)
            cells = [
                (i, j, codes[cell.xf_index])
                for i in range(sheet.nrows)
                for j, cell in enumerate(sheet.row(i))
                if cell.value != ""
            ]
            yield name, Markup(pl.DataFrame(cells, _SCHEMA, orient="row").drop_nulls())
            book.unload_sheet(name)


def _of_ods(content: IO[bytes], place: str) -> Iterator[tuple[str, Markup]]:
    """Each cell holds the text that it showed, from which its format follows."""
    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    office = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
    cells: list[tuple[int, int, str]] = []
    merged: list[tuple[Corner, Corner]] = []
    i = width = 0

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{table}number-{what}", 1))

    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{table}table":
            yield (
                element.attrib[f"{table}name"],
                Markup(pl.DataFrame(cells, _SCHEMA, orient="row"), merged),
            )
            cells, merged, i, width = [], [], 0, 0
        elif element.tag == f"{table}table-row":
            j, below = 0, i + count(element, "rows-repeated")
            for cell in element:
                beside = j + count(cell, "columns-repeated")
                if kind := cell.get(f"{office}value-type"):
                    _check_extent(below, width := max(width, beside), place)
                    end = (
                        i + count(cell, "rows-spanned") - 1,
                        j + count(cell, "columns-spanned") - 1,
                    )
                    merged += [((i, j), end)] if end != (i, j) else []
                    if code := _ods_code(kind, cell.findtext("{*}p", "")):
                        cells += [(r, c, code) for r in range(i, below) for c in range(j, beside)]
                j = beside
            i = below
            element.clear()


def _ods_code(kind: str, shown: str) -> str:
    if kind not in ("float", "percentage", "currency") or not re.fullmatch(
        r"\D*[\d.,\s]+\D*", shown
    ):
        return TRUTH if shown in ("TRUE", "FALSE") and kind != "string" else ""
    style = NumberFormat.like(shown, "," if re.search(r",\d\d?\D*$", shown) else ".")
    return style.code if style.before or style.after else ""
