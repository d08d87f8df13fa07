"""All that one screen shows, gathered in one result."""

from typing import TypedDict

from monograde.handover.export import COLUMNS, free_names
from monograde.project import describing
from monograde.project.cache import Cache
from monograde.project.results import Clash, Progress, Questions
from monograde.project.views.cases import ShownCase, shown_case, spelt
from monograde.project.views.columns import ShownColumn, axes, is_grid
from monograde.project.views.history import Step, last_step
from monograde.project.views.mosaic import Tile, tiles

CLASHES_SHOWN = 4
SLIPS_SHOWN = 5


class Layout(TypedDict):
    """What stays the same while the table and the spec do."""

    edition: int
    path: str
    grades: list[str]
    grid: bool
    columns: list[ShownColumn]
    renamed: dict[str, str]  # columns of an export whose usual name the table has taken


class Turn(TypedDict):
    """The next question, and how far the grading has come. It waits for no plot or advice."""

    question: ShownCase | None
    to_review: int | None
    skipped: int
    progress: Progress
    tiles: list[Tile | None]
    last_step: Step | None


class WorstClashes(TypedDict):
    total: int
    likely_slips: list[int]  # the fewest entries that account for every clash
    clashes: list[Clash]


class SecondLooks(TypedDict):
    total: int
    cases: list[ShownCase]


def layout(cache: Cache) -> Layout:
    edition = cache.edition
    names = free_names(COLUMNS, edition.table.columns)
    return Layout(
        edition=cache.log.editions[-1].number,
        path=str(cache.path),
        grades=list(edition.spec.grades),
        grid=is_grid(edition),
        columns=[axis.shown for axis in axes(edition).values()],
        renamed={usual: name for usual, name in names.items() if name != usual},
    )


def turn(cache: Cache, asked: Questions, by: str | None) -> Turn:
    edition, learner = cache.edition, cache.learner()
    rows = [edition.row(question["id"]) for question in asked["questions"]]
    return Turn(
        question=shown_case(edition, rows[0], asked["revision"]) if rows else None,
        to_review=asked["to_review"],
        skipped=len(learner.skipped),
        progress=describing.progress(cache),
        tiles=tiles(learner),
        last_step=last_step(cache, by),
    )


def worst_clashes(cache: Cache) -> WorstClashes:
    learner = cache.learner()
    return WorstClashes(
        total=int(learner.n_clashes),
        likely_slips=[slip["entry"] for slip in describing.answers(cache, learner.reconsider())],
        clashes=spelt(cache.edition, describing.clashes(cache, CLASHES_SHOWN)),
    )


def second_looks(cache: Cache) -> SecondLooks:
    rows = list(dict.fromkeys(answer.row for answer in cache.learner().review()))
    cases = [shown_case(cache.edition, row, cache.log.revision) for row in rows[:SLIPS_SHOWN]]
    return SecondLooks(total=len(rows), cases=cases)
