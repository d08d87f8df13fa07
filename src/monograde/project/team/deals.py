"""Questions, and dealing them out: on one sheet, or on one for each grader in a folder."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import zip_longest
from pathlib import Path

from monograde.errors import ProjectError
from monograde.learning.evidence.log import grader_key
from monograde.learning.hands import deal
from monograde.project.log import validation
from monograde.project.log.casebook import Casebook
from monograde.project.log.questions import Asked, as_questions, count_in_no_row, to_ask
from monograde.project.shapes import Dealt, DealtSheet, Questions
from monograde.project.store.outputs import guarded, refuse_to_destroy
from monograde.project.team.sheets import write_sheet
from monograde.tables import FilePath, match_key
from monograde.tables.limits import check_limit
from monograde.tables.names import quoted

FORMATS = ("xlsx", "csv", "tsv")
MAX_GRADERS = 200

Graders = Sequence[str] | Mapping[str, str | Sequence[str] | None]  # each may have their own parts
Team = dict[str, tuple[Casebook, ...]]  # by name: the casebooks that a grader's questions are from
Hands = dict[str, list[Asked]]  # by name: a grader's questions

_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)  # no files, on Windows


def next_questions(
    book: Casebook,
    n: int,
    review: bool,
    validate: bool,
    out: FilePath | None,
    by: str | None,
    graders: Graders | None,
    format: str | None,
    force: bool,
) -> Questions:
    """As `Project.next`. A sheet's lines are rows, so it leaves out any case that is in none."""
    if n < 1:
        raise ProjectError(f"Cannot ask {n} questions.", remedy="Ask for one or more.")
    if review and validate:
        raise ProjectError("Questions are for a review or for a validation, not both.")

    def ask(own: Casebook, total: int) -> tuple[list[Asked], int]:
        if validate:
            return [(own, row) for row in validation.next_rows(own, total)], 0
        return to_ask(own, total, review, rows_only=out is not None)

    if graders is not None:
        if out is None or by is not None:
            raise ProjectError(
                "Sheets for several graders need a folder, and carry those graders' names.",
                remedy="Give --out FOLDER, and leave out --by.",
                setting="out" if out is None else "by",
            )
        team = _team(book, graders)
        paths = _paths(list(team), Path(out), (format or "xlsx").lower())
        dealt = _deal(book, team, paths, n, ask, not (review or validate), validate, force)
        return _with_the_rest(book, dealt, review)
    if format is not None:
        raise ProjectError(
            "A format is only for the sheets of several graders.",
            remedy="End the name of a single sheet in .xlsx or .csv.",
            setting="format",
        )
    cases, left_open = ask(book, n)
    asked = as_questions(book, cases, left_open)
    if out is not None and cases:
        with guarded(out, force=force, to_fill_in=True) as draft:
            write_sheet(book, cases, draft, by, validate)
    return asked if out is None else _with_the_rest(book, asked, review)


def _with_the_rest(book: Casebook, asked: Questions, review: bool) -> Questions:
    """Count the questions that no sheet can hold. The work is not done while there are any."""
    waiting = count_in_no_row(book, review) if review or asked["open_by_clashes"] else 0
    asked["in_no_row"], asked["done"] = waiting, asked["done"] and not waiting
    return asked


def _deal(
    book: Casebook,
    team: Team,
    paths: Mapping[str, Path],
    n: int,
    ask: Callable[[Casebook, int], tuple[list[Asked], int]],
    new: bool,
    validate: bool,
    force: bool,
) -> Dealt:
    """Write every grader's sheet of up to `n` questions, or none. Some `new` ones go to all."""
    for path in paths.values():
        refuse_to_destroy(path, force=force, to_fill_in=True)

    hands: Hands = {}
    shared = left_open = 0
    for books in dict.fromkeys(team.values()):
        names = [name for name in team if team[name] == books]
        own, common = _new_hands(books, len(names), n) if new else ([], 0)
        if not own:
            found = [ask(each, n * len(names)) for each in books]
            left_open += sum(rows for _, rows in found)
            own = _to_their_own([case for cases, _ in found for case in cases], names, n)
        hands |= dict(zip(names, own, strict=True))
        shared += common
    sheets = [
        DealtSheet(by=by, path=str(path), ids=[own.id_of(case) for own, case in hands[by]])
        for by, path in paths.items()
        if hands[by]
    ]
    if sheets:
        _write_all(book, sheets, hands, validate, force)
    turns = zip_longest(*hands.values())
    cases = list(dict.fromkeys(case for turn in turns for case in turn if case))
    return Dealt(**as_questions(book, cases, left_open), sheets=sheets, shared=shared)


def _new_hands(books: Sequence[Casebook], graders: int, n: int) -> tuple[list[list[Asked]], int]:
    whole, parts = books[0].whole, [own.part for own in books if own.part is not None]
    hands, shared = deal(whole.learner, graders, n, parts or None)
    if whole.parts:
        return [[(whole.parts[part], row) for part, row in hand] for hand in hands], shared
    return [[(whole, row) for row in hand] for hand in hands], shared


def _team(book: Casebook, graders: Graders) -> Team:
    team: Team = {}
    for given in graders.split(",") if isinstance(graders, str) else graders:
        if (name := book.history.grader(str(given))) is None:
            raise ProjectError("A grader's name is empty.", setting="graders")
        if grader_key(name) in map(grader_key, team):
            raise ProjectError(f"The grader {quoted(name)} is named twice.", setting="graders")
        parts = graders[given] if isinstance(graders, Mapping) else None
        named = set(map(book.of_part, [parts] if isinstance(parts, str) else parts or ())) or {book}
        team[name] = tuple(own for own in book.whole.books if own in named)
        check_limit(len(team), MAX_GRADERS, "graders", "Deal to them in several turns.")
    if not team:
        raise ProjectError("No grader is named.", remedy="Name one or more.", setting="graders")
    return team


def _paths(names: list[str], folder: Path, format: str) -> Mapping[str, Path]:
    """Each grader's file. Only a name's letters and digits reach it, so it stays in the folder."""
    if format not in FORMATS:
        raise ProjectError(
            f"Sheets cannot be written as {quoted(format)}.",
            remedy=f"Choose one of {', '.join(FORMATS)}.",
            setting="format",
        )
    if not folder.is_dir() and (folder.exists() or folder.suffix.lower()[1:] in FORMATS):
        raise ProjectError(
            f"{folder} names a file, but several sheets need a folder.",
            remedy="Name a folder; it is made if need be.",
            setting="out",
        )
    paths: dict[str, Path] = {}
    for name in names:
        stem = wanted = "-".join(re.findall(r"\w+", name))[:50] or "grader"
        taken, number = {match_key(path.stem) for path in paths.values()}, 1
        while match_key(stem) in taken or _DEVICE.fullmatch(stem):
            stem = f"{wanted}-{(number := number + 1)}"
        paths[name] = folder / f"{stem}.{format}"
    return paths


def _to_their_own(cases: list[Asked], names: list[str], n: int) -> list[list[Asked]]:
    """Each case in turn; but one that is asked again goes to the grader who can revise it."""
    hands: dict[str | None, list[Asked]] = {name: [] for name in names}
    for part, row in cases:
        own = [hands[name] for name in part.answers_on(row) if name in hands]
        for hand in own or [min(hands.values(), key=len)]:
            hand.append((part, row))
    return [hand[:n] for hand in hands.values()]


def _write_all(
    book: Casebook, sheets: list[DealtSheet], hands: Hands, validate: bool, force: bool
) -> None:
    """No sheet takes its name before all are written."""
    folder = Path(sheets[0]["path"]).parent
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    new_files: dict[Path, os.stat_result] = {}
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ProjectError(
                f"Cannot make the folder {folder}: {error.strerror}.",
                remedy="Name another.",
                setting="out",
            ) from None
        with ExitStack() as drafts:
            for sheet in sheets:
                path = Path(sheet["path"])
                draft = drafts.enter_context(guarded(path, force=force, to_fill_in=True))
                if not path.exists():
                    new_files[path] = draft.stat()
                write_sheet(book, hands[sheet["by"]], draft, sheet["by"], validate)
    except BaseException:
        for path, written in new_files.items():
            with suppress(OSError):
                if os.path.samestat(path.stat(), written):
                    path.unlink()
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()
        raise
