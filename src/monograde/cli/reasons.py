"""How `ask` takes the reasons for an answer."""

import re

from monograde.cli import wording
from monograde.cli.keys import Keys
from monograde.cli.output import print_table, safe, say
from monograde.project import Project
from monograde.project.log.words import conditions
from monograde.project.shapes import Recorded


def ask_why(project: Project, answered: Recorded, by: str | None) -> Recorded | None:
    """Ask which columns alone account for an answer, and record them. None if none is named."""
    id = answered["id"]
    if (spec := project.casebook.of_id(id).spec).parts:
        say("In a hierarchy, reasons are for the cases of one part.", "yellow")
        return None
    keys, names, shown = Keys(spec.grades), list(spec.columns), wording.case_text(project, id)
    low, high = spec.grade_range(answered["grade"])
    say(f"\nWhy is case {safe(id)} {safe(answered['grade'])}?", "bold")
    print_table(["", "", ""], [(f"[{n}]", name, shown[name]) for n, name in enumerate(names, 1)])

    def columns(side: str, grade: str) -> list[str]:
        prompt = f"Which alone make it at {side} {safe(grade)}? Numbers, or Enter for none: "
        typed = keys.line(prompt, allow_empty=True) or ""
        words = typed.split() if re.fullmatch(r"[\d ]*", typed) else typed.split(",")
        numbered = {str(n): name for n, name in enumerate(names, 1)}
        return [numbered.get(word.strip(), word.strip()) for word in words if word.strip()]

    raised_by = columns("least", spec.grades[low]) if low > 0 else []
    capped_by = columns("most", spec.grades[high]) if high < len(spec.grades) - 1 else []
    if not raised_by and not capped_by:
        return None
    return project.add_reasons(id, raised_by=raised_by, capped_by=capped_by, by=by)


def check_reasons(project: Project, confirmed: Recorded, by: str | None) -> None:
    """Put the reasons that a confirmed answer kept, and withdraw those that are denied."""
    keys = Keys(project.spec.grades)
    for reason in confirmed["reasons"] if keys.interactive else []:
        prompt = safe(f"Is every case {conditions(project.casebook, reason)}? [Y/n] ")
        if (keys.line(prompt, allow_empty=True) or "").casefold() in ("n", "no"):
            project.undo(reason["entry"], by=by)
            say("The reason is withdrawn. The answer stands.", "green")
