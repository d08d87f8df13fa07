"""Uploads, new projects and the wording of mistakes, without a browser."""

import re
import tempfile

import pytest
import typer

from monograde.cli import app
from monograde.errors import MonogradeError
from monograde.project import Project
from monograde.project.store import Store
from monograde.tables import Spec
from monograde.web import uploads
from monograde.web.app import STATIC
from monograde.web.forms import SpecForm
from monograde.web.mistakes import WORDINGS, in_page_words
from tests.web.serving import GRADES
from tests.web.starting import FOR_THE_TERMINAL

FORM = {"grades": GRADES, "columns": [{"name": "a", "kind": "up"}]}


def send(served, content, name="mine.csv"):
    return served.client.post("/api/uploads", params={"name": name}, content=content).json()


def new_table(served, content, name="mine.csv", **body):
    body = {"upload": send(served, content, name), "spec": FORM} | body
    return served.client.post("/api/new/table", json=body)


def listed(served):
    return {found["name"]: found for found in served.client.get("/api/start").json()["projects"]}


def test_new_projects_never_overwrite(served):
    taken = served.folder / "Fuel economy.monograde"
    taken.write_text("mine")
    made = [served.client.post("/api/new/example", json={"name": "cars"}).json() for _ in "12"]
    assert [found["name"] for found in made] == [f"{taken.stem}-{n}.monograde" for n in (2, 3)]
    assert taken.read_text() == "mine"
    projects = listed(served)
    assert "not a monograde project" in projects[taken.name]["fault"]
    assert not FOR_THE_TERMINAL.search(projects[taken.name]["fault"])
    assert projects[made[1]["name"]]["outline"]["title"] == "Fuel economy 3"
    assert "economy" not in Project(served.folder / made[0]["name"]).table.columns


@pytest.mark.parametrize(
    "name",
    ["../out", "/tmp/out", "..\\out", "C:out", "..", ".out", "CON", "a\0b", "é" * 200, "#%?"],
)
def test_no_name_chooses_a_path_and_no_copy_is_left(served, tmp_path, monkeypatch, name):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    typed = new_table(served, b"a\n1\n2\n", title=name).json()["name"]
    taken = new_table(served, b"a\n1\n2\n", name=f"{name}.csv").json()["name"]
    files = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {served.folder / typed, served.folder / taken}
    assert set(listed(served)) == {typed, taken}
    assert Project(served.folder / typed).name == name


def test_the_list_reads_no_table_and_follows_the_answers(served, project, monkeypatch):
    assert listed(served)[project.path.name]["outline"]["answered"] == 0
    project.answer("1-1", "low")
    for whole in ("table", "entries_after"):
        monkeypatch.delattr(Store, whole)
    outline = {"title": "square", "source": "", "rows": 25, "answered": 1, "grades": 3}
    assert listed(served)[project.path.name]["outline"] == outline


@pytest.mark.parametrize(
    ("content", "body", "cause"),
    [
        (b"", {}, "empty"),
        (b"a\n1\nmany\n3\n", {}, "mine.csv, line 3"),
        (b"PK\x03\x04 half a workbook", {}, "mine.csv"),
        (b"%PDF-1.4", {}, "PDF"),
        (b"5,2\n3,5\n7,1\n", {}, "no column 'a'"),
        (b"a\n01/02/2024\n", {}, "can be"),
        (b"a\n1\n2\n", {"spec": FORM | {"grades": ["only"]}}, "one grade"),
        (b"a\n1\n2\n", {"spec": FORM | {"columns": []}}, "no column"),
        (b"a\n1\n2\n", {"spec": FORM | {"columns": FORM["columns"] * 2}}, "repeats"),
        (b"b\n1\n2\n", {"spec": FORM | {"file": {"header_row": 9}}}, "row 9"),
        (b"a\n1\n1\n", {"spec": FORM | {"id": "a"}}, "repeats the id"),
        (b"a,g\n1,low\n2,great\n", {"known": "g"}, "great"),
        (b"a\n1\n2\n", {"upload": "unheard of"}, "no longer holds"),
    ],
)
def test_a_bad_start_is_explained_in_the_pages_words_and_makes_nothing(
    served, content, body, cause
):
    response = new_table(served, content, **body)
    message = response.json()["message"]
    assert (response.is_client_error, cause in message) == (True, True), message
    assert "monograde-" not in message  # the temporary folder
    assert not FOR_THE_TERMINAL.search(message)
    assert not list(served.folder.iterdir())


def test_only_the_latest_uploads_are_held(monkeypatch):
    monkeypatch.setattr(uploads, "MOST_BYTES_HELD", 10)
    held = uploads.Uploads()
    first, second = held.add("a.csv", b"1234"), held.add("b.csv", b"1234")
    assert held[first].name == "a.csv"
    held.add("c.csv", b"1234")
    assert held[first].content == b"1234"
    with pytest.raises(MonogradeError, match="no longer holds"):
        held[second]


def test_a_remedy_is_the_pages_own_or_one_that_a_page_user_can_follow():
    def message(**parts):
        return in_page_words(MonogradeError("'`x`' is odd.", place="Row 2", **parts)).message

    assert message(remedy="Free some space.") == "Row 2: '`x`' is odd. Free some space."
    assert message(remedy="Give --force.", setting="force") == "Row 2: '`x`' is odd."
    assert message(remedy="Mend it.", setting="id").endswith(WORDINGS["id"].remedy)
    assert not any(FOR_THE_TERMINAL.search(wording.remedy) for wording in WORDINGS.values())


def test_every_part_of_a_spec_passes_through_the_form():
    columns = {
        "2": {"order": "down", "blank": "lowest", "missing": [-1], "codes": {"65+": 65}},
        "1": ["b", "a"],
        "region": {"order": "same", "levels": ["NA", "EU"]},
        "cover": {"chains": [["none", "car"], ["none", "friend"]]},
    }
    entries = {"grades": GRADES, "id": "x", "columns": columns, "shares": {"low": 0.1}}
    spec = Spec.from_dict(entries | {"file": {"decimal": ",", "skip_rows": ["Total"]}})
    assert SpecForm.model_validate_json(SpecForm.of(spec).model_dump_json()).to_spec() == spec


def test_the_pages_own_text_names_no_command():
    commands = "|".join(typer.main.get_command(app).commands)
    text = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.*"))
    assert not re.findall(rf"monograde (?:{commands})\b|\[file\]", text)
