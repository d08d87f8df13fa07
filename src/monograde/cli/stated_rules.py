"""The commands by which a grader says more than a grade: add-rule and claim."""

from typing import Annotated

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import By, Json, Part, ProjectPath, input_names, read_pairs
from monograde.cli.output import print_json, progress_bar, safe, say
from monograde.figures import counted
from monograde.project import Project
from monograde.project.log.words import conditions


def add_rule(
    path: ProjectPath,
    when: Annotated[
        list[str], Option(metavar="COLUMN=VALUE", help="A condition. Repeat it for each column.")
    ],
    more: Annotated[
        list[str] | None, Argument(hidden=True, help="Further conditions, after one --when.")
    ] = None,
    at_least: Annotated[
        str | None,
        Option(
            metavar="GRADE", help="Each condition means that value, or any that raises the grade."
        ),
    ] = None,
    at_most: Annotated[
        str | None,
        Option(
            metavar="GRADE", help="Each condition means that value, or any that lowers the grade."
        ),
    ] = None,
    part: Part = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what the rule would do.")] = False,
    note: Annotated[str | None, Option(metavar="TEXT", help="A note to keep with it.")] = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """State a rule that holds for every case, whatever the answers say.

    \b
      monograde add-rule loans.monograde --when defaults=2 --at-most reject
      monograde add-rule loans.monograde --when income=60000 --when history=good --at-least accept
    """
    with progress_bar("Applying the rule"):
        project = Project(path)
        values = read_pairs([*when, *(more or [])], "--when", input_names(project.spec))
        stated = project.add_rule(
            values, at_least=at_least, at_most=at_most, part=part, note=note, by=by, dry_run=dry_run
        )
    if as_json:
        print_json(stated)
        return
    rule = safe(conditions(project.casebook, stated["rule"]))
    if stated["repeated"]:
        say(f"That rule stands already, as entry {stated['entry']}: {rule}.")
        return
    covers, settled = (
        counted(stated["covers"], "cell" if project.spec.parts else "row"),
        f"{stated['settled']:,}",
    )
    if dry_run:
        say(f"Not recorded: {rule}. It would cover {covers}, and newly settle {settled}.")
    else:
        say(f"Rule (entry {stated['entry']}): {rule}.", "green")
        say(f"It covers {covers}, and newly settles {settled}.")
    wording.show_entries(
        project,
        "It contradicts these. They are kept, and imply nothing while the rule stands:",
        stated["contradicts"],
        stated["clashes"],
    )
    if not dry_run:
        say(wording.progress_line(stated["progress"]))


def claim(
    path: ProjectPath,
    by: Annotated[str, Option("--by", metavar="NAME", help="The name to put them under.")],
    as_json: Json = False,
) -> None:
    """Put the answers that were given without a name under yours.

    \b
      monograde claim loans.monograde --by Ada
    """
    claimed = Project(path).claim(by)
    if as_json:
        print_json(claimed)
        return
    answers = counted(claimed["answers"], "answer is", "answers are")
    say(safe(f"{answers} now by {claimed['by']}. `undo` takes this back."), "green")
    say(wording.progress_line(claimed["progress"]))
