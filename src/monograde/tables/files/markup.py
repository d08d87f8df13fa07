"""What calamine does not tell of a workbook: its number formats, formulas, and size beforehand.

openpyxl tells the formats of xlsx too, but takes over twice as long as this and calamine together.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from monograde.tables.formats import TEXT, TRUTH, NumberFormat
from monograde.tables.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_limit, check_size

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last (row, column), from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

# The codes that a workbook need not spell out (ECMA-376, part 1, section 18.8.30). Of those that
# depend on the reader's country, the dates are left out, and money is in dollars unless spelt out.
_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 15: "d-mmm-yy"}
_BUILT_IN |= {17: "mmm-yy", 18: "h:mm AM/PM", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss"}
_BUILT_IN |= {37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 46: "[h]:mm:ss"}
_BUILT_IN |= dict.fromkeys([5, 6, 42], '"$"#,##0') | dict.fromkeys([7, 8, 44], '"$"#,##0.00')


class Markup:
    """One sheet's `codes` by column and row, "" for none; and for ods, its `merged` ranges.

    `formulas` has their rows by column, if the program that saved them asked for their calculation.
    Such a program stores 0, or nothing, unless it was given the results.
    """

    def __init__(self, place: str, is_ods: bool = False) -> None:
        self.place, self.is_ods, self.height, self.width = place, is_ods, 0, 0
        self.merged: list[Range] = []
        self.codes: dict[int, list[str]] = defaultdict(list)
        self.formulas: dict[int, list[int]] = defaultdict(list)

    def add(self, row: int, column: int, code: str) -> None:
        """Note a filled cell. Calamine holds a sheet as a full rectangle, which has a limit."""
        if column >= self.width:
            self.width = column + 1
            check_size(0, self.width, self.place)
        if row >= self.height:
            self.height = row + 1
        if (cells := self.height * self.width) > MAX_SHEET_CELLS:
            what = f"cells in a sheet of {self.place}, from A1 to the furthest"
            check_limit(cells, MAX_SHEET_CELLS, what, "Clear stray cells, or save it as CSV.")
        if code and code not in ("General", TEXT):
            codes = self.codes[column]
            codes += [""] * (row + 1 - len(codes))
            codes[row] = code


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


def _of_xlsx(archive: zipfile.ZipFile, place: str) -> Iterator[tuple[str, Markup]]:
    parts = {"/" + name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def find(part: str, path: str) -> list[ElementTree.Element]:
        name = parts.get(f"/xl/{part}")
        return ElementTree.fromstring(archive.read(name)).findall(path) if name else []

    known = dict(_BUILT_IN)
    for spelt in find("styles.xml", "{*}numFmts/*"):
        known[int(spelt.attrib["numFmtId"])] = spelt.get("formatCode", "")
    styles = find("styles.xml", "{*}cellXfs/*")
    codes = {str(n): known.get(int(style.get("numFmtId", 0)), "") for n, style in enumerate(styles)}
    links = {link.get("Id"): link.get("Target") for link in find("_rels/workbook.xml.rels", "*")}
    pending = any(
        c.get("fullCalcOnLoad") in ("1", "true") for c in find("workbook.xml", "{*}calcPr")
    )
    for sheet in find("workbook.xml", "{*}sheets/*"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        markup = Markup(place)
        if part := parts.get(posixpath.join("/xl", links.get(link) or "").lower()):
            _read_xlsx_sheet(archive.open(part), codes, markup, pending)
        yield sheet.attrib["name"], markup


def _read_xlsx_sheet(
    xml: IO[bytes], codes: Mapping[str, str], markup: Markup, pending: bool
) -> None:
    """A row or a cell that does not give its place (`r`) follows the one before it."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    column_of = cache(lambda letters: xl_cell_to_rowcol(f"{letters.upper()}1")[1])
    row, column, style = -1, -1, "0"

    def on_tag(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, style
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            place, style = attributes.get("r"), attributes.get("s", "0")
            column = column_of(place.rstrip("0123456789")) if place else column + 1
        elif tag in ("v", "is"):  # a value, or a text
            markup.add(row, column, codes.get(style, ""))
        elif tag == "f" and pending:
            markup.formulas[column].append(row)
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1

    parser = expat.ParserCreate()
    parser.StartElementHandler = on_tag
    parser.ParseFile(xml)


def _of_xls(path: Path) -> Iterator[tuple[str, Markup]]:
    import xlrd

    try:
        book = xlrd.open_workbook(path, io.StringIO(), formatting_info=True, ragged_rows=True)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from None
    spelt = {key: own.format_str or "" for key, own in book.format_map.items()}
    known = {key: code for key, code in spelt.items() if key >= 50 or key in _BUILT_IN}
    for sheet in book.sheets():
        markup = Markup(path.name)
        for i, row in enumerate(sheet.get_rows()):
            for j, cell in enumerate(row):
                if cell.value != "":
                    markup.add(i, j, known.get(book.xf_list[cell.xf_index].format_key, ""))
        yield sheet.name, markup


def _of_ods(content: IO[bytes], place: str) -> Iterator[tuple[str, Markup]]:
    """A row or a cell can stand for several like it, and span others."""

    def reach(element: ElementTree.Element, start: int, what: str) -> range:
        return range(start, start + int(element.get(f"{_TABLE}number-{what}", 1)))

    markup, rows = Markup(place, is_ods=True), range(0)
    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{_TABLE}table":
            yield element.attrib[f"{_TABLE}name"], markup
            markup, rows = Markup(place, is_ods=True), range(0)
        elif element.tag == f"{_TABLE}table-row":
            rows, columns = reach(element, rows.stop, "rows-repeated"), range(0)
            for cell in element:
                columns = reach(cell, columns.stop, "columns-repeated")
                if kind := cell.get(_VALUE_TYPE):
                    markup.add(rows[-1], columns[-1], "")  # to meet the limit at once
                    code = _ods_code(kind, cell.findtext("{*}p", ""))
                    for i, j in product(rows, columns) if code else ():
                        markup.add(i, j, code)
                    down = reach(cell, rows[0], "rows-spanned")
                    across = reach(cell, columns[0], "columns-spanned")
                    if len(down) * len(across) > 1:
                        markup.merged.append(((down[0], across[0]), (down[-1], across[-1])))
            element.clear()


def _ods_code(kind: str, shown: str) -> str:
    """A cell of ods holds the text that it showed, from which its format follows."""
    if kind != "string" and shown in ("TRUE", "FALSE"):
        return TRUTH
    if kind in ("float", "percentage", "currency") and re.fullmatch(r"\D*\d[\d.,\s]*\D*", shown):
        style = NumberFormat.like(shown, "," if re.search(r",\d\d?\D*$", shown) else ".")
        return style.code if style.before or style.after else ""
    return ""
