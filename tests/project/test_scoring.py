"""A scorecard by itself: `apply` with reason codes and drift, and `compare`."""

from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

from monograde import MonogradeError, Project
from monograde.handover.drift import count_all, drift, profile_of
from monograde.handover.scorecard import workbook
from tests.handover.judges import DATABASES, in_libreoffice
from tests.project.lending import applicants, by_hand, lender, policy, rule

RAISED = "rule 1: at least refer if home is own"
KNOCKED = "rule 2: decline if late is at least 3"
CASES = [  # income, amount, late and home; then the grade, the total and the reasons
    (50_000, 5_000, 0, "own", "accept", 40, None, None, None),
    (50_000, 20_000, 0, "mortgage", "refer", 30, "amount", None, None),
    (20_000, 20_000, 0, "rent", "decline", 0, "income", "amount", "home"),
    (None, 20_000, 0, "mortgage", "refer", 20, "income", "amount", None),
    (50_000, None, 0, "rent", "refer", 25, "home", "amount", None),
    (20_000, 20_000, 0, "own", "refer", 10, RAISED, None, None),
    (20_000, 5_000, 0, "own", "refer", 20, "income", None, None),
    (50_000, 5_000, 4, "own", "decline", 40, KNOCKED, None, None),
    (20_000, 20_000, 3, "rent", "decline", 0, KNOCKED, None, None),
]
ADDED = ["grade", "total", "reason_1", "reason_2", "reason_3"]
WORKED = pl.DataFrame(CASES, ["income", "amount", "late", "home", *ADDED], orient="row")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return lender(tmp_path_factory.mktemp("lender"))


@pytest.fixture(scope="module")
def card(project):
    data = by_hand()
    data["overrides"].insert(0, rule("at least", "refer", ("home", "in", ["own"])))
    return project.scorecard(card=data)


def test_apply_gives_the_grade_the_points_and_the_reasons(card, tmp_path):
    WORKED.drop(ADDED).write_csv(tmp_path / "in.csv")
    (tmp_path / "card.json").write_text(card.json())
    found = Project.apply_card(tmp_path / "card.json", tmp_path / "in.csv", tmp_path / "out.csv")
    out = pl.read_csv(tmp_path / "out.csv")
    assert out.select(WORKED.columns).equals(WORKED)
    assert out["points_income"].to_list() == [20, 20, 0, 10, 20, 0, 0, 20, 0]
    assert out.select("^points_.*$").sum_horizontal().to_list() == out["total"].to_list()
    assert found["grades"] == Counter(WORKED["grade"])
    with pytest.raises(MonogradeError):
        Project.apply_card(*(tmp_path / n for n in ("card.json", "in.csv", "card.json")))


@pytest.fixture(scope="module")
def ruled(project):
    """A card that has only rules."""
    rules = [
        rule("at least", "accept", ("income", ">=", 40_000), ("amount", "<", 9_000)),
        rule("at least", "refer", ("income", ">=", 40_000)),
        rule("at least", "refer", ("home", "in", ["own"])),
    ]
    data = by_hand() | {"points": [], "cutoffs": [None, None], "overrides": rules}
    return project.scorecard(card=data)


def test_a_case_that_lost_no_points_is_told_the_rules_that_it_missed(ruled):
    assert ruled.score(WORKED)["reason_1"].to_list()[:3] == [
        "rule 1: accept if income is at least 40000 and amount is under 9000",
        "rule 2: at least refer if income is at least 40000",
        "does not meet rule 2 or 3",
    ]
    only = replace(ruled, cutoffs=(0, None), overrides=ruled.overrides[:1])
    assert only.score(WORKED)["reason_1"][1].startswith("does not meet rule 1: accept if income")


@pytest.mark.parametrize("database", DATABASES)
def test_sql_gives_the_same_columns(card, ruled, database):
    (run, dialect), table = DATABASES[database], WORKED.drop(ADDED)
    for each in (card, ruled, replace(ruled, overrides=ruled.overrides[1:], cutoffs=(0, None))):
        assert run(each.sql(dialect, reasons=True), table) == each.score(table).rows()


def test_the_workbook_gives_the_same_reasons(card, ruled, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS", len(CASES))
    cards = [card, ruled, replace(ruled, overrides=ruled.overrides[1:], cutoffs=(0, None))]
    jobs = {n: (each.xlsx(), WORKED.drop(ADDED).to_dicts()) for n, each in enumerate(cards)}
    shown = ["grade", *ADDED[2:]]
    found = in_libreoffice(jobs, tmp_path, shown=shown)
    assert list(found.values()) == [each.score(WORKED)[shown].rows() for each in cards]


@pytest.mark.parametrize("by_card", [True, False])
def test_apply_names_what_has_drifted(project, card, tmp_path, by_card):
    def notices(table):
        table.write_csv(source := tmp_path / "in.csv")
        out = tmp_path / "out.csv"
        found = Project.apply_card(card, source, out) if by_card else project.apply(source, out)
        return found["drift"], [
            each["message"].split(" (")[0] for each in found["drift"]["columns"]
        ]

    new = applicants(500, seed=3)
    found, said = notices(new)
    assert said == [] and found["message"] is None
    found, said = notices(new.with_columns(pl.col.amount * 1.3))
    assert said == ["amount: its values are higher"]
    accepted = (pl.read_csv(tmp_path / "out.csv")["grade"] == "accept").mean()
    assert accepted == found["shares"]["accept"]["now"] < found["shares"]["accept"]["table"]
    assert "accept from" in found["message"]
    _, said = notices(new.with_columns(income=pl.when(pl.int_range(500) >= 100).then("income")))
    assert said == ["income: 20% of the rows are blank, against 0%"]


def test_chance_alone_seldom_gives_a_notice():
    def noticed(seed):
        profile = profile_of(applicants(300, seed).drop("id"), 300)
        return bool(
            drift(profile, count_all(profile, applicants(500, 500 + seed)), {}, {})["columns"]
        )

    assert sum(map(noticed, range(60))) <= 3


def test_compare_lists_the_terms_and_counts_and_writes_the_rows_that_move(project, tmp_path):
    data, table = by_hand() | {"cutoffs": [20, 30], "overrides": []}, applicants(500, seed=4)
    data["points"][0]["breaks"] = [45_000]
    old, new = (project.scorecard(card=each) for each in (by_hand(), data))
    table.write_csv(tmp_path / "in.csv")
    found = Project.compare(old, new, tmp_path / "in.csv", out=tmp_path / "moved.csv")
    assert [each["text"] for each in found["changes"]] == [
        "income, 40000 to under 45000: 0 points, where it had 20",
        "The cut-off for accept: 30, where it was 40",
        "Rule dropped: decline if late is at least 3",
    ]
    pairs = zip(table["id"], map(policy, table.to_dicts()), new.predict(table), strict=True)
    moved = [pair for pair in pairs if pair[1] != pair[2]]
    assert pl.read_csv(tmp_path / "moved.csv")["id", "old_grade", "new_grade"].rows() == moved
    assert (found["rows"], found["moved"]) == (500, len(moved))
    for (was, now), count in Counter(pair[1:] for pair in moved).items():
        assert found["moves"][was][now] == count
    assert Project.compare(old, old, table)["changes"] == []


def test_a_card_takes_one_files_settings_blanks_and_aliases_as_a_project_does(project, tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("pay;amount;late;home\n50.000;lost;none;owner\n30.000;5.000;0;rent\n")
    card = project.scorecard(card=by_hand())
    options = {
        "file": {"decimal": ",", "headings": {"income": "pay"}},
        "missing": {"amount": ["lost"]},
        "aliases": {"home": {"owner": "own"}, "late": {"none": "0"}},
    }
    assert Project.apply_card(card, source, out, **options)["card"] == card.fingerprint
    assert pl.read_csv(out, separator=";")["total"].to_list() == [35, 10]
    with pytest.raises(MonogradeError, match="scorecard has no column 'amuont'"):
        Project.apply_card(card, source, out, missing={"amuont": ["lost"]})
