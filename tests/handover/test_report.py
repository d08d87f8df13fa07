"""The report: complete, self-contained, and with the user's text as text."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import polars as pl
import pytest

from monograde import Learner, Spec
from monograde.errors import TableError
from monograde.handover.report import write_report
from monograde.tables import row_ids

MARKUP = "<u>$x_{$&"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def parts():
    levels = [f"{MARKUP}1", "中", "c"]
    rows = [(f"{MARKUP}{a}{level}", a, level) for a in range(4) for level in levels]
    table = pl.DataFrame(rows, ["id", f"{MARKUP}a", "b"], orient="row")
    columns = {f"{MARKUP}a": "up", "b": levels}
    spec = Spec.from_dict({"grades": [f"{MARKUP}no", "yes"], "id": "id", "columns": columns})
    return Learner(table, spec=spec), table, spec, row_ids(table, spec)


@pytest.mark.filterwarnings("error")
def test_the_report_holds_every_part_and_shows_markup_as_text(parts, tmp_path):
    learner = parts[0]
    for row, grade in ((0, f"{MARKUP}no"), (4, "yes"), (7, f"{MARKUP}no"), (11, "yes")):
        learner.tell(row, grade, by=f"{MARKUP}by")
    write_report(*parts, tmp_path / "report.html", f"{MARKUP}title")
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"u", "script", "link", "a"}
    for text in ("1 pair of answers", "held in 0 of 1", "2 clashing answers", "At least yes"):
        assert text in page.text
    for text in ("title", "by", "no", "a is at least 3", "1中"):
        assert MARKUP + text in page.text

    kinds, pictures = zip(*(address.split(",") for address in page.addresses), strict=True)
    assert kinds == ("data:image/svg+xml;base64",) * 3
    the_map = "".join(ElementTree.fromstring(base64.b64decode(pictures[1])).itertext())
    assert f"{MARKUP}a" in the_map and "中" in the_map


def test_a_report_with_no_answers_says_so(parts, tmp_path):
    write_report(*parts, tmp_path / "report.html", "Empty")
    text = Page(tmp_path / "report.html").text
    assert "None was asked yet" in text and "no rules yet" in text


def test_a_missing_folder_gives_a_clear_message(parts, tmp_path):
    with pytest.raises(TableError, match="Cannot write"):
        write_report(*parts, tmp_path / "nowhere" / "report.html", "Lost")
