"""The commands that ask and record one step at a time: next, answer and undo."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.measures import Validate, show_validated
from monograde.cli.options import By, Force, Json, ProjectFile, Review, open_project, read_names
from monograde.cli.show import count, print_json, say
from monograde.errors import MonogradeError


def next_questions(
    path: ProjectFile,
    n: Annotated[int, Option("-n", metavar="N", min=1, help="How many questions.")] = 1,
    review: Review = False,
    validate: Validate = False,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="SHEET", help="Write a sheet to fill in (.xlsx or .csv)."),
    ] = None,
    by: By = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Print the next questions as JSON, or write them as a sheet.

    \b
      monograde next loans.monograde
      monograde next loans.monograde -n 20 --out questions.xlsx
    """
    project = open_project(path)
    asked = project.next(n, review=review, validate=validate, out=out, by=by, force=force)
    if out is None or as_json:
        print_json(asked)
        return
    wording.show_open_by_clashes(project, asked["message"])
    if asked["done"]:
        nothing = "Nothing" if asked["message"] else "Done: nothing"
        say(f"{nothing} is left to ask, so no sheet was written.")
    else:
        say(f"Wrote {count(len(asked['questions']), 'question')} to {out}.")
        if len(asked["questions"]) < n and not review and not asked["message"]:
            say("No more can be asked at once without one answer settling another.")
        say(f"Fill in the grades ({', '.join(project.spec.grades)}, or LOW..HIGH), then run:")
        say(f"  {wording.command('answer', path, '--from', out)}")


def answer(
    path: ProjectFile,
    id: Annotated[str | None, Argument(metavar="ID", help="The case's id.")] = None,
    grade: Annotated[str | None, Argument(metavar="GRADE", help="A grade, or LOW..HIGH.")] = None,
    skip: Annotated[
        bool, Option("--skip", help="In place of GRADE: ask no more about it.")
    ] = False,
    raised_by: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The columns whose values alone make it at least this grade."),
    ] = None,
    capped_by: Annotated[
        list[str] | None,
        Option(metavar="C,D", help="The columns whose values alone make it at most this grade."),
    ] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="A note to keep with it.")] = None,
    by: By = None,
    validate: Validate = False,
    sheet: Annotated[
        Path | None,
        Option("--from", metavar="SHEET", help="Record a filled-in sheet, all or nothing."),
    ] = None,
    replaces: Annotated[
        int | None,
        Option(metavar="ENTRY", help="Take the place of another grader's answer on this case."),
    ] = None,
    seen: Annotated[
        int | None,
        Option(metavar="REVISION", help="As `next` gave it: refuse if the case has moved since."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Record an answer. Answering a case again revises your answer.

    \b
      monograde answer loans.monograde 17 accept --by Ada
      monograde answer loans.monograde 18 reject..review --note "papers missing"
      monograde answer loans.monograde 19 --skip
      monograde answer loans.monograde 20 reject --capped-by defaults
      monograde answer loans.monograde --from questions.xlsx
    """
    if sheet is not None:
        if id or skip or note or replaces or seen or raised_by or capped_by:
            raise MonogradeError("--from takes its cases, grades and notes from the sheet alone.")
        _answer_from(path, sheet, by, as_json)
        return
    if id is None or skip == (grade is not None) or (skip and (replaces or raised_by or capped_by)):
        raise MonogradeError("Give an id with a grade, an id with --skip, or --from SHEET.")
    project = open_project(path)
    if skip:
        recorded = project.skip(id, note=note, by=by, seen=seen)
    else:
        names = list(project.spec.columns)
        recorded = project.answer(
            id,
            grade,
            note=note,
            by=by,
            raised_by=read_names(raised_by, names),
            capped_by=read_names(capped_by, names),
            validate=validate,
            replaces=replaces,
            seen=seen,
        )
    if as_json:
        print_json(recorded)
    else:
        wording.show_recorded(project, recorded)
        if validate:
            show_validated(project)


def _answer_from(path: Path, sheet: Path, by: str | None, as_json: bool) -> None:
    imported = open_project(path).answer_from(sheet, by=by)
    if as_json:
        print_json(imported)
        return
    say(f"Recorded {count(imported['recorded'], 'answer')} from {sheet}.", "green")
    if imported["repeated"]:
        say(f"{count(imported['repeated'], 'line was', 'lines were')} recorded already.")
    if imported["blank"]:
        say(f"{count(imported['blank'], 'line has', 'lines have')} no grade.")
    say(wording.progress_line(imported["progress"]))


def undo(
    path: ProjectFile,
    entry: Annotated[
        int | None, Option(metavar="N", help="Undo this entry of `history`, not the last.")
    ] = None,
    skips: Annotated[
        bool, Option("--skips", help="Undo every skip and failed reply, so they are asked again.")
    ] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Take back the last answer, rule, skip or update.

    \b
      monograde undo loans.monograde
      monograde undo loans.monograde --entry 12
    """
    if skips and entry is not None:
        raise MonogradeError("Give either --entry or --skips, not both.")
    project = open_project(path)
    if skips:
        number = project.undo_skips(by=by)
        if as_json:
            print_json({"skips_undone": number, "progress": project.progress()})
        else:
            say(f"Undone: {count(number, 'skip or failure', 'skips and failures')}.")
        return
    undone = project.undo(entry, by=by)
    if as_json:
        print_json(undone)
    else:
        wording.show_undone(project, undone["undone"])
        say(wording.progress_line(undone["progress"]))
