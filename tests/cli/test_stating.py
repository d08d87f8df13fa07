"""Rules, reasons, claims, renames and resolving clashes, in the terminal."""

import pytest

from monograde import Project, Spec
from monograde.cli.wording import case_text
from monograde.web.views.cases import shown_case
from tests.cli.terminal import run, run_json
from tests.project.small import answered, square, start


@pytest.fixture
def p(tmp_path):
    return start(tmp_path, strategy="greedy").path


def test_a_rule_is_stated_listed_and_undone(p):
    run(f"answer {p} 55 low --by Ada")
    assert "Not recorded" in run(f"add-rule {p} --when a=4 --at-least high --dry-run")
    shown = run(f"add-rule {p} --when a=4 --when B=2 --at-least high")
    assert "high if a is 4 or more and b is 2 or more" in shown
    assert "covers 8 rows" in shown and "case 55 is low (Ada, entry 2)" in shown
    assert "stands already" in run(f"add-rule {p} --when a=4 b=2 --at-least high")
    assert "the rule: high" in run(f"status {p}")
    assert "rule: high" in run(f"history {p}")
    assert "(entry 3)" in run(f"add-rule {p} --when a=4 --at-most low", status=2)
    assert "Undone: the rule" in run(f"undo {p}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--when a --at-least high", "NAME=VALUE"),
        ("--when 'a>=4' --at-least high", "no other sign"),
        ("--when a=1 --when a=2 --at-least high", "twice"),
        ("--when c=1 --at-least high", "no column 'c'"),
        ("--when name=11 --at-least high", "no column 'name'"),
        ("--when a=1 --at-least top", "not a grade"),
        ("--when a=1", "either"),
    ],
)
def test_a_faulty_rule_gets_one_message(p, options, message):
    assert message in run(f"add-rule {p} {options}", status=2)
    assert Project(p).revision == 1


def test_reasons_come_with_an_answer_or_after_it(p):
    recorded = run_json(f"answer {p} 24 medium --raised-by b --capped-by a,")
    assert [(r["bound"], r["values"]) for r in recorded["reasons"]] == [
        ("at least", {"b": 4}),
        ("at most", {"a": 2}),
    ]
    assert "no longer count" in run(f"answer {p} 24 medium")
    assert "\nWhy is case" in run(f"ask {p} --by Ada", input="w\n2\nwhy\n1\nb\nu\nq\n")
    *_, answer, raising, capping, _ = Project(p).history()
    assert (list(raising["values"]), raising["state"]) == (["a"], "standing")
    assert (list(capping["values"]), capping["state"]) == (["b"], "undone")
    assert raising["target"] == answer["entry"]


def test_ask_leads_to_the_clashes_and_resolves_them(tmp_path):
    project = start(tmp_path, square(2), strategy="greedy")
    project.answer("11", "high", by="Ada")
    project.answer("22", "low", by="Ben")
    project.answer("12", "low", by="Ben", capped_by=["b"])
    project.skip("21")
    for command in ("ask", "status", f"next --out {tmp_path}/sheet.csv"):
        shown = run(f"{command} {project.path}", input="")
        assert "3 clashes leave 1 row open" in shown and "--resolve" in shown
        assert "Done" not in shown
    shown = run(f"ask {project.path} --resolve --by Cy", input="s\n1\nlow\n")
    assert "Ada, entry 2)  <- the likelier slip" in shown and "No clash is left" in shown
    assert answered(project) == {"11": "low", "12": "low", "22": "low"}


def test_a_table_whose_answers_all_stand_is_not_done_while_they_clash(tmp_path):
    project = start(tmp_path, square(2), strategy="greedy")
    for id in project.ids:
        project.answer(id, "low", by="Ada")
    project.answer("22", "high", by="Ben")
    for command in ("ask", "status", f"next --out {tmp_path}/sheet.csv"):
        shown = run(f"{command} {project.path}", input="")
        assert "1 clash remains. The table is not finished" in shown and "--resolve" in shown
        assert "Done" not in shown
    assert "ranks no lower" not in run(f"ask {project.path} --resolve", input="1\nlow\n")
    assert "Done" in run(f"ask {project.path}", input="")
    assert "interval" not in run(f"status {project.path}").split("grader")[0]


def test_a_reason_on_the_side_that_says_nothing_is_pointed_out(p):
    assert "Did you mean --capped-by?" in run(f"answer {p} 11 low --raised-by a")
    assert "Did you mean --raised-by?" in run(f"answer {p} 55 high --capped-by a")
    assert "Did you mean" not in run(f"answer {p} 33 medium --raised-by a,b")


def test_resolving_withdraws_a_reason_and_keeps_its_answer(p):
    run(f"answer {p} 45 high --raised-by a")
    run(f"answer {p} 51 low")
    assert "Undone: the reason for case 45" in run(f"ask {p} --resolve", input="1\n")
    assert answered(Project(p)) == {"45": "high", "51": "low"}


def test_a_name_taken_midway_may_claim_the_answers_before(p):
    run(f"answer {p} 33 low")
    assert "1 answer has no name" in run(f"ask {p} --by Ada", input="q\n")
    assert "1 answer is now by Ada" in run(f"claim {p} --by Ada")
    assert "nothing to claim" in run(f"claim {p} --by Ben", status=2)
    assert "it was low" in run(f"answer {p} 33 high --by ada")


def test_renaming_keeps_every_answer(p):
    run(f"answer {p} 33 low")
    options = "--rename-grade low=poor --rename-column a=size"
    assert "Nothing was changed" in run(f"update {p} {options} --dry-run")
    assert "1 answer kept" in run(f"update {p} {options}")
    assert "rename low to poor, a to size" in run(f"history {p}")
    flags = "--up size,b --grades poor,fair,high --rename-grade medium=fair"
    assert run_json(f"update {p} {flags}")["kept"] == 1
    assert answered(Project(p)) == {"33": "poor"}


def test_rules_clashes_and_cases_show_values_as_the_table_wrote_them(tmp_path):
    table, path = tmp_path / "t.csv", tmp_path / "p.monograde"
    rows = ["25/03/2024,30:00:00,TRUE,65+,north", "26/03/2024,49:00:00,TRUE,70,north"]
    table.write_text("\n".join(["due,outage,vip,age,area", *rows, "27/03/2024,1:00:00,FALSE,20,"]))
    columns = dict.fromkeys(["due", "outage", "vip"], "up") | {"area": "same"}
    columns["age"] = {"order": "up", "codes": {"65+": 65}}
    project = Project.init(
        path, table, Spec.from_dict({"grades": ["no", "yes"], "columns": columns})
    )
    when = "--when due=25/03/2024 --when outage=30:00:00 --when vip=TRUE"
    wording = "due is 25/03/2024 or later and outage is 30:00:00 or more and vip is TRUE."
    assert wording in run(f"add-rule {path} {when} --at-least yes --dry-run")
    project.answer(1, "yes"), project.answer(2, "no")
    status = run(f"status {path}")
    assert "due 26/03/2024 against 25/03/2024, outage 49:00:00 against 30:00:00" in status
    assert "fill the blank in." in status
    assert (
        case_text(project, "1")["age"]
        == shown_case(project.casebook, 1)["values"][-1]["text"]
        == "65+"
    )
