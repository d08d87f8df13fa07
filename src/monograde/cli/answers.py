"""The commands that ask and record one step at a time: next, answer and undo."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from monograde.cli import teams, wording
from monograde.cli.measures import Focus, Validate, show_validated
from monograde.cli.options import (
    By,
    Force,
    Json,
    Part,
    ProjectPath,
    Review,
    input_names,
    read_names,
    read_pairs,
)
from monograde.cli.output import print_json, say
from monograde.errors import MonogradeError
from monograde.figures import counted
from monograde.project import Project
from monograde.project.shapes import Undone
from monograde.tables import Spec, match_key


def next_questions(
    path: ProjectPath,
    n: Annotated[int, Option("-n", metavar="N", min=1, help="How many questions.")] = 1,
    review: Review = False,
    validate: Validate = False,
    focus: Focus = None,
    part: Part = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="SHEET",
            help="Write a sheet to fill in (.xlsx or .csv); with --for, the sheets' folder.",
        ),
    ] = None,
    by: By = None,
    graders: Annotated[
        list[str] | None,
        Option(
            "--for",
            metavar="ANN,BOB",
            help="Deal each grader a sheet of N questions. ANN=PART deals her one part.",
        ),
    ] = None,
    format: Annotated[
        str | None, Option(metavar="xlsx|csv|tsv", help="The form of the sheets dealt with --for.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Print the next questions as JSON, or write them as a sheet.

    \b
      monograde next loans.monograde
      monograde next loans.monograde -n 20 --out questions.xlsx
      monograde next loans.monograde -n 20 --for ann,bob --out round-1
      monograde next cars.monograde -n 20 --for ann=price,bob=comfort --out round-1
    """
    project = Project(path)
    names = read_names(graders, [])
    asked = project.next(
        n,
        review=review,
        focus=focus,
        validate=validate,
        out=out,
        by=by,
        part=part,
        graders=_with_parts(names) if names and project.spec.parts else names,
        format=format,
        force=force,
    )
    if out is None or as_json:
        print_json(asked)
        return
    short = len(asked["questions"]) < n and not (review or validate) and not asked["message"]
    teams.show_sheets(project, asked, out, short, review)


def _with_parts(words: list[str]) -> dict[str, list[str]]:
    """Each "NAME" or "NAME=PART". A grader may be named with several parts."""
    team: dict[str, list[str]] = {}
    for name, _, part in (word.partition("=") for word in words):
        team.setdefault(name.strip(), []).extend(filter(None, [part]))
    return team


def answer(
    path: ProjectPath,
    id: Annotated[str | None, Argument(metavar="ID", help="The case's id.")] = None,
    grade: Annotated[str | None, Argument(metavar="GRADE", help="A grade, or LOW..HIGH.")] = None,
    more: Annotated[
        list[str] | None, Argument(metavar="[COLUMN=VALUE]...", hidden=True, help="Further values.")
    ] = None,
    case: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="In place of ID: a case's value in each column."),
    ] = None,
    part: Part = None,
    number: Annotated[
        str | None, Option(metavar="N", help="In place of GRADE: a number, if the spec has cuts.")
    ] = None,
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
        Option(
            "--from",
            metavar="SOURCE",
            help="Record a sheet, a folder of sheets, or another project.",
        ),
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
      monograde answer beams.monograde 7 --number 0.68
      monograde answer loans.monograde 20 reject --capped-by defaults
      monograde answer loans.monograde accept --case income=60000 debt=500 defaults=0
      monograde answer loans.monograde --from questions.xlsx
      monograde answer loans.monograde --from bob.monograde
    """
    if sheet is not None:
        if (
            id
            or case
            or part
            or number
            or skip
            or note
            or replaces
            or seen
            or raised_by
            or capped_by
        ):
            raise MonogradeError("--from takes its cases, grades and notes from its source alone.")
        _answer_from(path, sheet, by, validate, as_json)
        return
    project, words = (
        Project(path),
        [word for word in (id, grade, *(more or [])) if word is not None],
    )
    names = input_names(project.spec)
    wanted: str | dict[str, str] | None = None
    if case:
        pairs = [word for word in words if "=" in word and not _is_grade(project.spec, word)]
        wanted, words = (
            read_pairs([*case, *pairs], "--case", list(project.spec.sources)),
            [w for w in words if w not in pairs],
        )
    elif words:
        wanted = words.pop(0)
    if (
        wanted is None
        or len(words) + skip + (number is not None) != 1
        or (skip and (case or replaces or raised_by or capped_by))
    ):
        raise MonogradeError(
            "Give an id with a grade, an id with --skip, a grade with --case, or --from SHEET. "
            "--number can take the place of the grade."
        )
    if skip:
        recorded = project.skip(str(wanted), note=note, by=by, seen=seen)
    else:
        raised_by, capped_by = read_names(raised_by, names), read_names(capped_by, names)
        recorded = project.answer(
            wanted,
            words[0] if words else None,
            number=number,
            part=part,
            note=note,
            by=by,
            raised_by=raised_by,
            capped_by=capped_by,
            validate=validate,
            replaces=replaces,
            seen=seen,
        )
    if as_json:
        print_json(recorded)
    else:
        wording.show_recorded(project, recorded)
        if recorded["grade"] and bool(raised_by) != bool(capped_by):
            spec = project.casebook.of_id(recorded["id"]).spec
            _warn_of_the_wrong_side(spec, recorded["grade"], raised=bool(raised_by))
        if validate:
            show_validated(project)


def _is_grade(spec: Spec, word: str) -> bool:
    grades = [*spec.grades, *(grade for part in spec.parts.values() for grade in part.grades)]
    pieces = {match_key(piece) for grade in grades for piece in grade.split("..")}
    return all(match_key(piece) in pieces for piece in word.split(".."))


def _warn_of_the_wrong_side(spec: Spec, grade: str, *, raised: bool) -> None:
    low, high = spec.grade_range(grade)
    if raised and low == 0:
        say("--raised-by says nothing of the lowest grade. Did you mean --capped-by?", "yellow")
    if not raised and high == len(spec.grades) - 1:
        say("--capped-by says nothing of the highest grade. Did you mean --raised-by?", "yellow")


def _answer_from(path: Path, source: Path, by: str | None, validate: bool, as_json: bool) -> None:
    project = Project(path)
    imported = project.answer_from(source, by=by, validate=validate)
    if as_json:
        print_json(imported)
    else:
        teams.show_imported(project, imported, source)
        if validate or imported["validating"]:
            show_validated(project)


def undo(
    path: ProjectPath,
    entry: Annotated[
        int | None, Option(metavar="N", help="Undo this entry of `history`, not the last.")
    ] = None,
    skips: Annotated[
        bool, Option("--skips", help="Undo every skip and failed reply, so they are asked again.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would happen.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Take back the last answer, rule, skip or update.

    \b
      monograde undo loans.monograde
      monograde undo loans.monograde --entry 12
    """
    if skips and (entry is not None or dry_run):
        raise MonogradeError("--skips goes with neither --entry nor --dry-run. Leave one out.")
    project = Project(path)
    if skips:
        number = project.undo_skips(by=by)
        if as_json:
            print_json({"skips_undone": number, "progress": project.progress()})
        else:
            say(f"Undone: {counted(number, 'skip or failure', 'skips and failures')}.")
        return
    if as_json:
        print_json(project.undo(entry, by=by, dry_run=dry_run))
        return
    trial = project.undo(entry, by=by, dry_run=True)
    _show_trial(project, trial, dry_run)
    costly = trial["flagged"] or trial["outlived"]
    if dry_run or (costly and sys.stdin.isatty() and not confirm("Undo it?")):
        say("Nothing was changed.")
        return
    undone = project.undo(trial["undone"]["entry"], by=by, whole_step=entry is None)
    wording.show_undone(project, undone)
    wording.show_entries(project, "Set aside until now, and counting again:", undone["restored"])


def _show_trial(project: Project, trial: Undone, in_full: bool) -> None:
    step = f"entry {trial['undone']['entry']} ({trial['undone']['kind']})"
    if in_full:
        say(f"Undoing {step} would leave {wording.progress_line(trial['progress'])}")
    if trial["outlived"]:
        answers = counted(trial["outlived"], "answer")
        say(f"Undoing {step} leaves {answers} with no row, to count by the values that were seen.")
    heading = f"Undoing {step} sets aside {len(trial['flagged']):,} that relied on it:"
    wording.show_entries(project, heading, trial["flagged"])
