"""One sheet for each grader, in a folder."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from monograde.errors import ProjectError
from monograde.learning.evidence.log import grader_key
from monograde.learning.hands import deal as deal_hands
from monograde.project.log import questions, validation
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Questions
from monograde.project.store.outputs import guarded, refuse_to_destroy
from monograde.project.team.results import Dealt, DealtSheet
from monograde.project.team.sheets import write_sheet
from monograde.tables import match_key
from monograde.tables.limits import check_limit
from monograde.tables.names import quoted

FORMATS = ("xlsx", "csv", "tsv")
MAX_GRADERS = 200

_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)  # no files, on Windows


def deal(
    cache: Cache,
    graders: Sequence[str],
    n: int,
    folder: Path,
    *,
    format: str | None,
    review: bool,
    validate: bool,
    force: bool,
) -> Dealt:
    """Write every grader's sheet of up to `n` questions, or none."""
    paths = _paths(_names(cache, graders), folder, (format or "xlsx").lower())
    for path in paths.values():
        refuse_to_destroy(path, force=force, to_fill_in=True)

    learner = cache.learner()
    hands, shared = ([], 0) if review or validate else deal_hands(learner, len(paths), n)
    if hands:
        asked = questions.as_questions(
            cache, list(dict.fromkeys(r for hand in hands for r in hand))
        )
    else:
        total = n * len(paths)
        asked = (
            validation.questions(cache, total)
            if validate
            else questions.questions(cache, total, review)
        )
        hands = _to_their_own(cache, asked, list(paths), n)
    sheets = [
        DealtSheet(by=by, path=str(path), ids=cache.edition.ids.gather(hand).to_list())
        for (by, path), hand in zip(paths.items(), hands, strict=True)
        if hand
    ]
    if sheets:
        _write_all(cache, sheets, folder, validate, force)
    dealt = {id for sheet in sheets for id in sheet["ids"]}
    asked["questions"] = [question for question in asked["questions"] if question["id"] in dealt]
    return Dealt(**asked, sheets=sheets, shared=shared)


def _names(cache: Cache, graders: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for given in graders.split(",") if isinstance(graders, str) else graders:
        if (name := cache.log.grader(str(given))) is None:
            raise ProjectError("A grader's name is empty.", setting="graders")
        if grader_key(name) in names:
            raise ProjectError(f"The grader {quoted(name)} is named twice.", setting="graders")
        names[grader_key(name)] = name
    if not names:
        raise ProjectError("No grader is named.", remedy="Name one or more.", setting="graders")
    check_limit(len(names), MAX_GRADERS, "graders", "Deal to them in several turns.")
    return list(names.values())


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


def _to_their_own(cache: Cache, asked: Questions, names: list[str], n: int) -> list[list[int]]:
    """Each case in turn; but one that is asked again goes to the grader who can revise it."""
    hands: dict[str | None, list[int]] = {name: [] for name in names}
    for row in cache.edition.rows([question["id"] for question in asked["questions"]]):
        own = [hands[name] for name in cache.log.answers_on(row) if name in hands]
        for hand in own or [min(hands.values(), key=len)]:
            hand.append(row or 0)
    return [hand[:n] for hand in hands.values()]


def _write_all(
    cache: Cache, sheets: list[DealtSheet], folder: Path, validate: bool, force: bool
) -> None:
    """No sheet takes its name before all are written."""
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
                write_sheet(cache, sheet["ids"], draft, sheet["by"], validate)
    except BaseException:
        for path, written in new_files.items():
            with suppress(OSError):
                if os.path.samestat(path.stat(), written):
                    path.unlink()
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()
        raise
