"""The report: complete, self-contained, and with the user's text as text."""

import base64
import hashlib
from html.parser import HTMLParser
from importlib.metadata import version
from itertools import product
from xml.etree import ElementTree

import polars as pl
import pytest

from monograde import Project, Spec
from monograde.errors import TableError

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
def project(tmp_path):
    levels = [f"{MARKUP}1", "中", "c"]
    rows = [(f"{MARKUP}{a}{level}", a, level) for a in range(8) for level in levels]
    pl.DataFrame(rows, ["id", f"{MARKUP}a", "b"], orient="row").write_csv(tmp_path / "cases.csv")
    columns = {f"{MARKUP}a": "up", "b": levels}
    spec = Spec.from_dict({"grades": [f"{MARKUP}no", "yes"], "id": "id", "columns": columns})
    return Project.init(tmp_path / "p.monograde", tmp_path / "cases.csv", spec)


@pytest.mark.filterwarnings("error")
def test_the_report_holds_every_part_and_shows_markup_as_text(project, tmp_path):
    for row, grade in ((0, f"{MARKUP}no"), (4, "yes"), (7, f"{MARKUP}no"), (11, "yes")):
        project.answer(project.ids[row], grade, by=f"{MARKUP}by")
    project.add_rule({f"{MARKUP}a": 7}, at_least="yes")
    (drawn,) = project.next(validate=True)["questions"]
    project.answer(drawn["id"], project.explain(drawn["id"])["grade"], validate=True, by="Bo")
    project.report(tmp_path / "report.html", title=f"{MARKUP}title")
    page, status = Page(tmp_path / "report.html"), project.status()
    assert not page.tags & {"u", "script", "link", "a"}
    for text in (
        "1 pair of answers",
        "2 clashing answers",
        "At least yes",
        "a is 7 or more",
        "a 1 against 2",
        "was graded yes",
        "cases.csv",
        hashlib.sha256((tmp_path / "cases.csv").read_bytes()).hexdigest(),
        f"monograde {version('monograde')}",
        status["validation"]["message"],
        project.scorecard().outline()["agreement"],
    ):
        assert text in page.text
    for text in ("title", "by", "no", "a is at least 7", "1中"):
        assert MARKUP + text in page.text

    kinds, pictures = zip(*(address.split(",") for address in page.addresses), strict=True)
    assert kinds == ("data:image/svg+xml;base64",) * 3
    the_map = "".join(ElementTree.fromstring(base64.b64decode(pictures[1])).itertext())
    assert f"{MARKUP}a" in the_map and "中" in the_map


def test_a_report_with_no_answers_says_so(project, tmp_path):
    project.report(tmp_path / "report.html")
    text = Page(tmp_path / "report.html").text
    for part in ("None was asked yet", "no rules yet", "accuracy is not measured", "Nobody has"):
        assert part in text


def test_a_missing_folder_gives_a_clear_message(project, tmp_path):
    with pytest.raises(TableError, match="Cannot write"):
        project.report(tmp_path / "nowhere" / "report.html")


def test_a_lean_is_put_down_to_its_grader_and_settled_shares_get_no_interval(tmp_path):
    spec = Spec.from_flags(up="a", grades="no,yes")
    project = Project.init(tmp_path / "p.monograde", pl.DataFrame({"a": range(24)}), spec)
    for a, by in product(range(24), ("Ann", "Bo", "Cy")):
        project.answer(a + 1, "yes" if a >= 16 or (by == "Cy" and a % 2) else "no", by=by)
    project.report(tmp_path / "report.html")
    text = Page(tmp_path / "report.html").text
    assert "Cy: One grade higher" in text
    assert "the bounds allow" not in text and "accuracy is not measured" not in text
