"""Other spellings of a level."""

import json

import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.tables import plain_values

LEVELS = ["None", "Public PoC", "Active"]


def spec_of(entry):
    return Spec.from_dict({"grades": ["wait", "act"], "columns": {"exploit": entry}})


def test_an_alias_is_read_as_its_level_and_is_never_a_blank():
    spec = spec_of(
        {"levels": LEVELS, "aliases": {"poc": "public poc", "NA": "None", "2": "Active"}}
    )
    cells = {"exploit": [" POC", "na", "2.0", "active", "?"]}
    assert plain_values(cells, spec)["exploit"].to_list() == [
        *("Public PoC", "None", "Active", "Active", None)
    ]
    assert Spec.from_toml(spec.to_toml()) == spec


def test_an_unordered_column_needs_no_levels_for_its_aliases():
    spec = spec_of({"order": "same", "aliases": {"NYC": "New York"}})
    plain = plain_values({"exploit": ["nyc", "NEW YORK", "Oslo"]}, spec)
    assert plain["exploit"].to_list() == ["New York", "New York", "Oslo"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"levels": LEVELS, "aliases": {"poc": "Public"}}, "not one of the levels"),
        ({"levels": LEVELS, "aliases": {"none": "Active"}}, "both a level and an alias"),
        ({"levels": LEVELS, "aliases": {"a": "Active", "A": "None"}}, "repeats"),
        ({"levels": LEVELS, "aliases": {"x": "None"}, "missing": ["x"]}, "and a blank"),
        ({"levels": LEVELS, "aliases": ["poc"]}, "needs the level"),
        ({"order": "up", "aliases": {"many": 9}}, "`codes`"),
    ],
)
def test_a_faulty_alias_is_refused_with_its_column(entry, message):
    with pytest.raises(MonogradeError, match=message) as caught:
        spec_of(entry)
    assert "'exploit'" in str(caught.value)


def test_an_ssvc_table_brings_its_keys(tmp_path):
    def point(name, **values):
        return {
            "key": name,
            "name": name,
            "values": [{"key": k, "name": v} for k, v in values.items()],
        }

    points = {
        "E": point("Exploit", N="None", P="Public PoC", p="Private"),
        "O": point("Do", W="wait", A="act"),
    }
    mapping = [{"E": "N", "O": "W"}, {"E": "P", "O": "A"}]
    document = {
        "key": "T",
        "name": "T",
        "decision_points": points,
        "outcome": "O",
        "mapping": mapping,
    }
    (tmp_path / "t.json").write_text(json.dumps(document))
    project = Project.init(tmp_path / "p.monograde", tmp_path / "t.json")
    assert project.spec.columns["Exploit"].aliases == (("N", "None"),)  # P and p read alike
    assert project.graded(pl.DataFrame({"Exploit": ["n"]}))["grade"].to_list() == ["wait"]
