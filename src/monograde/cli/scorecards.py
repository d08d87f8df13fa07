"""The scorecard's commands: scorecard, sign and compare."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import Dialect, Force, Json, ProjectPath
from monograde.cli.output import print_code, print_json, progress_bar, say
from monograde.errors import MonogradeError
from monograde.figures import counted, percent
from monograde.project import Project
from monograde.project.log.words import REFIT
from monograde.project.shapes import Compared, Signed

Card = Annotated[
    Path | None, Option("--card", metavar="FILE", help="A scorecard's JSON, which you may edit.")
]


def scorecard(
    path: ProjectPath,
    terms: Annotated[
        int | None, Option(metavar="N", min=0, help="Fit the best card with at most N terms.")
    ] = None,
    card: Card = None,
    revise: Annotated[
        bool, Option("--revise", help="Change the signed card as little as will do.")
    ] = False,
    fresh: Annotated[bool, Option("--fresh", help="Fit a new card, though one is signed.")] = False,
    form: Annotated[
        Literal["text", "sql", "json", "xlsx", "dmn"] | None,
        Option("--format", help="By default text, or the form that the file's suffix names."),
    ] = None,
    dialect: Dialect = None,
    reasons: Annotated[
        bool, Option("--reasons", help="In SQL, add the total, the points and the reason codes.")
    ] = False,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="Write it to this file.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Print the grading as points, cut-offs and rules: the signed card, if there is one.

    \b
      monograde scorecard loans.monograde --terms 10
      monograde scorecard loans.monograde --card edited.json --out scorecard.xlsx
      monograde scorecard loans.monograde --revise --out revised.json
      monograde scorecard loans.monograde --format sql --dialect postgres
    """
    form = form or ("sql" if dialect or (reasons and out is None) else None)
    if form == "xlsx" and out is None:
        raise MonogradeError("A workbook cannot be printed.", remedy="Add --out scorecard.xlsx.")
    with progress_bar("Making the scorecard"):
        project = Project(path)
        made = project.scorecard(
            out,
            terms=terms,
            card=card,
            revise=revise,
            fresh=fresh,
            format=form,
            dialect=dialect,
            reasons=reasons,
            force=force,
        )
    if out and as_json:
        print_json({"out": str(out), "agreement": made.to_dict()["agreement"]})
    elif out:
        outline = made.outline()
        say(f"Wrote {out}. {outline['name']}.\n{outline['agreement']}")
    elif as_json or form not in (None, "text"):
        print_code(
            made.file_bytes("json" if as_json else str(form), dialect, reasons).decode()[:-1]
        )
    else:
        say(made.text())
    if not as_json and (signed := project.signature()):  # Only the card goes into a pipe.
        if signed["card"] != made.fingerprint:
            lines = _compared(Project.compare(project, made, project))
            say(f"\nIt is not signed. Against the signed card, {signed['card']}:", error=True)
            say("\n".join(lines), error=True)
        elif revise and signed["withdrawn_rules"]:
            kept = "This is the signed card, with each withdrawn rule kept as one of its own."
            say(f"\n{kept} Sign it again, or delete the rule from its JSON.", error=True)
        elif revise:
            say("\nNo small change does better, so this is the signed card.", error=True)
        else:
            dated = " The figures above are from that day." * (card is None)
            say(f"\n{signed['message']}{dated}", error=True)
            _warn(signed, error=True)


def sign(
    path: ProjectPath,
    card: Card = None,
    by: Annotated[str | None, Option("--by", metavar="NAME", help="Who signs it.")] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="Such as the meeting's name.")] = None,
    as_json: Json = False,
) -> None:
    """Store a scorecard in the project. `scorecard` then gives it, unchanged.

    \b
      monograde sign loans.monograde --by "Credit committee"
      monograde sign loans.monograde --card edited.json
    """
    with progress_bar("Signing the scorecard"):
        signed = (project := Project(path)).sign(card, by=by, note=note)
    if as_json:
        print_json(signed)
    elif signed["repeated"]:
        say(f"{signed['message']} Nothing has changed. To sign another, add --card FILE.")
    else:
        terms = counted(signed["terms"], "term")
        say(f"{signed['message']} It has {terms}, and is entry {signed['entry']}.")
        say(project.scorecard().outline()["agreement"])
        say("To measure how often it is right: `ask --validate 60`.")


def compare(
    old: Annotated[Path, Argument(metavar="OLD", help="A scorecard's JSON, or a project.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The same, for the other card.")],
    on: Annotated[
        Path | None, Option(metavar="TABLE", help="Count the rows that move in this table.")
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="Write those rows to this file.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """List how two scorecards differ, and count the rows whose grade moves.

    \b
      monograde compare signed.json revised.json --on loans.csv --out moved.xlsx
    """
    with progress_bar("Comparing"):
        found = Project.compare(old, new, on, out=out, force=force)
    if as_json:
        print_json(found)
        return
    say(f"From scorecard {found['old']} to {found['new']}:")
    say("\n".join(_compared(found)))
    if out:
        say(f"Wrote {counted(found['moved'], 'row')} to {out}.")


def _compared(found: Compared) -> Iterator[str]:
    yield from [f"  {change['text']}." for change in found["changes"]] or ["  No term differs."]
    if rows := found["rows"]:
        moved = f"{found['moved']:,} of {counted(rows, 'row')} ({percent(found['moved'] / rows)})"
        yield f"The grade moves in {moved}{':' if found['moved'] else '.'}"
    for was, own in found["moves"].items():
        yield from (f"  {was} to {now}: {n:,}" for now, n in own.items() if n and now != was)


def _warn(signed: Signed, error: bool = False) -> None:
    if signed["warnings"]:
        remedy = "`scorecard --revise` gives the smallest change that this calls for."
        if signed["misfit"]:
            remedy = REFIT
        say("\n".join([*signed["warnings"], remedy]), "yellow", error=error)


def show_signed(project: Project, signed: Signed) -> None:
    """For `status`."""
    say(f"\n{signed['message']}", "bold")
    if signed["validation"]:
        say(signed["validation"]["message"])
    _warn(signed)
    wording.show_list(
        "Newer answers that the signed card goes against:",
        wording.entry_lines(project, signed["against"]),
        signed["answers_against"],
    )
