"""All that one screen shows, gathered in one result."""

from typing import TypedDict

from monograde.handover.export import added_names, free_names
from monograde.handover.scorecard import Outline as Outline
from monograde.learning.evidence import slips
from monograde.project.log import descriptions
from monograde.project.log.project_file import Cache
from monograde.project.results import decision_tables
from monograde.project.shapes import Clash, Logged, Progress, Questions
from monograde.project.views.cases import ShownCase, shown_case, spelt
from monograde.project.views.columns import ShownColumn, axes, is_grid
from monograde.project.views.history import Step, last_step
from monograde.project.views.mosaic import Tile, tiles

CLASHES_SHOWN = 4
SLIPS_SHOWN = 5


class Scales(TypedDict):
    """What stays the same while the table and the spec do."""

    edition: int
    title: str
    path: str
    grades: list[str]
    grid: bool
    decision_table: bool  # whether it can be exported as one, once finished
    definitions: decision_tables.Definitions
    columns: list[ShownColumn]
    renamed: dict[str, str]  # columns of an export whose usual name the table has taken


class Turn(TypedDict):
    """The next question, and how far the grading has come. It waits for no plot or advice."""

    question: ShownCase | None
    clash_message: str | None  # once only clashes leave rows open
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
    entries: list[Logged]  # answers and reasons


def layout(cache: Cache, title: str) -> Scales:
    edition = cache.edition
    names = free_names(added_names(edition.spec.grades), edition.table.columns)
    return Scales(
        edition=cache.log.editions[-1].number,
        title=title,
        path=str(cache.path),
        grades=list(edition.spec.grades),
        grid=is_grid(edition),
        decision_table=decision_tables.is_grid(cache),
        definitions=decision_tables.definitions(cache),
        columns=[axis.shown for axis in axes(edition).values()],
        renamed={usual: name for usual, name in names.items() if name != usual},
    )


def turn(cache: Cache, asked: Questions, by: str | None, review: bool) -> Turn:
    """A case in a clash is not put as a question: a screen shows the clash itself."""
    edition, learner = cache.edition, cache.learner()
    rows = [edition.row(question["id"]) for question in asked["questions"]]
    asking = rows and (review or not asked["open_by_clashes"])
    return Turn(
        question=shown_case(edition, rows[0], asked["revision"]) if asking else None,
        clash_message=asked["message"],
        to_review=asked["to_review"],
        skipped=len(learner.skipped),
        progress=descriptions.progress(cache),
        tiles=tiles(learner),
        last_step=last_step(cache, by),
    )


def worst_clashes(cache: Cache) -> WorstClashes:
    learner = cache.learner()
    standing = learner.state.standing
    pairs = slips.worst_clashes(standing, CLASHES_SHOWN)
    return WorstClashes(
        total=int(learner.n_clashes),
        likely_slips=[cache.log.counted[place].number for place in slips.to_reconsider(standing)],
        clashes=spelt(cache, descriptions.clashes(cache, pairs)),
    )


def second_looks(cache: Cache) -> SecondLooks:
    places = slips.to_review(cache.learner().state.standing)
    entries = spelt(cache, descriptions.told(cache, places[:SLIPS_SHOWN]))
    return SecondLooks(total=len(places), entries=entries)


def rulebook(cache: Cache) -> list[Logged]:
    log = cache.log
    rules = (e for e in log.entries if e.kind == "rule" and e.number not in log.undone)
    return spelt(cache, [descriptions.logged(cache, rule) for rule in rules])
