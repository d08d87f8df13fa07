"""What the tests of tables share."""

import numpy as np
import openpyxl

from monograde.tables import Spec

GRADES = ["low", "medium", "high"]


def spec_of(file=None, id=None, **columns):
    return Spec.from_dict({"grades": GRADES, "id": id, "columns": columns, "file": file})


def at_most(lower, upper):
    """bool (n, m): whether each row of one `Cases` is at most each row of another."""
    return np.all(lower.ranks[:, None, :] <= upper.ranks[None, :, :], axis=2)


def saved(folder, text, name="t.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def saved_workbook(folder, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"
