"""A scorecard passes through its editor's form unchanged, whatever its columns hold."""

import polars as pl
import pytest

from monograde.web.views.card_forms import FaultyCardError, SectionForm, card_from
from tests.web.serving import make_project

TABLE = {
    "pay": ["1.200,50 €", "900,00 €", "15.000,25 €"],
    "debt": ["100", "0", "9007199254740993"],
    "share": ["12,5%", "40%", "7%"],
    "since": ["25.03.2020", "01.02.2021", "13.12.2019"],
    "wait": ["1:30:00", "0:45:10", "26:00:00"],
    "owner": [True, False, True],
    "age": [20, 40, 70],
    "town": ["Ashby", "Dunby", None],
    "job": ["none", "fixed", None],
}
COLUMNS = dict.fromkeys(TABLE, "up") | {
    "age": {"best": [25, 54]},
    "town": "same",
    "job": {"levels": ["none", "fixed"], "blank": "lowest"},
    "burden": {"order": "up", "formula": "debt / pay"},
}
BREAKS = {
    "pay": 1200.5,
    "debt": 9007199254740993,
    "share": 0.125,
    "since": "2020-02-03",
    "wait": 93600.0,
    "owner": 1,
    "burden": 0.35,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    spec = {"grades": ["no", "yes"], "columns": COLUMNS}
    project = make_project(tmp_path_factory.mktemp("cards"), pl.DataFrame(TABLE), spec)
    project.add_rule({"town": "blank", "job": "blank", "age": 18}, at_most="no")
    return project


@pytest.fixture(scope="module")
def card(project):
    points = [{"column": n, "breaks": [at], "points": [0, 5]} for n, at in BREAKS.items()]
    points.append({"column": "age", "breaks": [25, 60], "points": [0, 5, 1]})
    points.append({"column": "job", "levels": ["none", "fixed"], "points": [0, 5]})
    own = {"points": [each | {"blank": 0} for each in points], "cutoffs": [20]}
    return project.scorecard(card=project.scorecard(terms=0).to_dict() | own)


def test_an_untouched_form_gives_the_same_card(project, card):
    form = SectionForm.model_validate_json(SectionForm.of("final", card).model_dump_json())
    assert card_from(project.casebook, [form]).fingerprint == card.fingerprint


def test_each_break_can_be_typed_as_it_is_shown(project, card):
    form = SectionForm.of("final", card)
    for own in form.points[: len(BREAKS)]:
        own.breaks[0].exact = None
    assert card_from(project.casebook, [form]).points == card.points


def test_a_blank_at_an_end_follows_its_band(project, card):
    form = SectionForm.of("final", card)
    form.points[-1].points[0] = "-3"
    assert card_from(project.casebook, [form]).points[-1].blank == -3


@pytest.mark.parametrize(
    ("typed", "said"),
    [("", "Type a value of “age”"), ("blank", "Type a value"), ("20", "20 comes after 25")],
)
def test_a_faulty_break_is_placed_at_its_column(project, card, typed, said):
    form = SectionForm.of("final", card)
    limit = form.points[-2].breaks[1]
    limit.text, limit.exact = typed, None
    with pytest.raises(FaultyCardError, match=said) as error:
        card_from(project.casebook, [form])
    assert [fault.place for fault in error.value.faults] == [f"points/{len(BREAKS)}"]
