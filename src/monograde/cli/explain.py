"""The command explain."""

from monograde.cli import wording
from monograde.cli.options import CaseId, Json, ProjectPath
from monograde.cli.output import print_json, print_table, progress_bar, safe, say
from monograde.figures import percent
from monograde.project import Project
from monograde.project.log.words import signed
from monograde.project.shapes import Bound, PartGrade


def explain(path: ProjectPath, id: CaseId, as_json: Json = False) -> None:
    """Show why a case has its grade, and what would change it.

    \b
      monograde explain loans.monograde 17
    """
    with progress_bar("Grading"):
        project = Project(path)
        case = project.explain(id)
    if as_json:
        print_json(case)
        return
    verdict = f"Case {case['id']} is {case['grade']}: {case['source']}"
    say(safe(f"{verdict}, with confidence {percent(case['confidence'])}."), "bold")
    for entry in case["answers"]:
        note = f": {safe(entry['note'])}" if entry["note"] else ""
        say(f"Answer: {safe(signed(project.casebook, entry))}{note}")
    for sentence in case["summary"]:
        say(safe(sentence))
    likely = (f"{grade} {percent(p)}" for grade, p in case["chances"].items() if p >= 0.005)
    say(safe(f"Chances: {', '.join(likely)}."))
    if parts := case["parts"]:
        say()
        print_table(["part", "grade", "the answers allow", "its case"], map(_in_part, parts))
    wording.show_against_parts(case["against_parts"])
    bounds = [(b, below) for b, below in ((case["floor"], True), (case["ceiling"], False)) if b]
    if len(bounds) == 2 and len({(b["source"], b["id"]) for b, _ in bounds}) == 1:
        say(f"\n{safe(bounds.pop(0)[0]['text'])}")  # one case sets both, and is shown once
    for bound, below in bounds:
        _show_bound(project, bound, below)
    if not any(bound["source"] == "answer" for bound, _ in bounds):
        say()
        wording.show_case(project, id)


def _in_part(own: PartGrade) -> list[str]:
    allowed = "..".join(dict.fromkeys([own["lowest"], own["highest"]]))
    return [own["part"] or "final", own["grade"], allowed, own["id"] or ""]


def _show_bound(project: Project, bound: Bound, below: bool) -> None:
    say(f"\n{safe(bound['text'])}")
    if bound["source"] != "answer":
        return
    rows = []
    texts = wording.difference_rows(project.casebook.edition.look, bound["columns"])
    for each, (name, low, high) in zip(bound["columns"], texts, strict=True):
        own, other, differs = (high, low, "higher") if below else (low, high, "lower")
        rows.append([name, own, other, differs if wording.ranks_apart(each) else "equal"])
    print_table(["", "this case", f"case {bound['id']}", "this case ranks"], rows)
