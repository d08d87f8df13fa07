"""The project as a screen shows it: cases, pages of rows and pictures."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from monograde.errors import ProjectError, StaleError
from monograde.project.methods.base import Opened
from monograde.project.shapes import Logged, Questions

if TYPE_CHECKING:
    from monograde.project.views import curves, history, maps, paging, screens
    from monograde.project.views.cases import Result, ShownCase


class Viewing(Opened):
    """Nothing here changes the project, and no result grows with the table."""

    def layout(self) -> screens.Scales:
        """The grades, and each column's scale."""
        from monograde.project.views import screens

        return screens.layout(self._now, self.name)

    def shown_case(self, id: str | int) -> ShownCase:
        """A case as it is asked: each value as text, and where it lies on its column's scale."""
        from monograde.project.views.cases import shown_case

        now = self._now
        return shown_case(now.edition, now.edition.row(id), now.log.revision)

    def spelt(self, result: Result) -> Result:
        """A copy of another method's result, with its values as the user's table shows them."""
        from monograde.project.views.cases import spelt

        return spelt(self._cache, result)

    def understood(self, values: Mapping[str, str | None]) -> dict[str, Any]:
        """The reverse: the plain values of what a user typed, such as "$1,200" or "15%"."""
        from monograde.project.views import typed

        return typed.understood(self._now.edition, values)

    def turn(
        self, asked: Questions, *, by: str | None = None, review: bool = False
    ) -> screens.Turn:
        """The first question that `next` gave, the progress, and the step that `by` could undo."""
        from monograde.project.views import screens

        return screens.turn(self._cache, asked, by, review)

    def step(self, entry: int) -> history.Step:
        """An entry of the log, with what it changed or took back."""
        from monograde.project.views import history

        now = self._now
        return history.step(now, now.log[entry])

    def page_of_steps(self, page: int = 0, *, by: str | None = None) -> history.PageOfSteps:
        """The log, newest first, and the step that `by` could undo."""
        from monograde.project.views import history

        return history.page_of_steps(self._now, page, by)

    def standing(self, entry: int | None = None) -> history.Guards:
        """The guards with which an answer takes the place of `entry`, or of what has since."""
        from monograde.project.views import history

        return history.standing(self._now, entry)

    def check_last_step(self, entry: int, by: str | None) -> None:
        """Raise `StaleError` unless `entry` still is the step that this grader's undo means."""
        from monograde.project.views import history

        last = history.last_step(self._now, by)
        if last is None or last["entry"] != entry:
            raise StaleError("Your last step is another one by now.", remedy="Look again.")

    def rulebook(self) -> list[Logged]:
        """The stated rules, with those that an update has set aside."""
        from monograde.project.views import screens

        return screens.rulebook(self._now)

    def worst_clashes(self) -> screens.WorstClashes:
        """The first few of `clashes`, and the likely slips behind all of them."""
        from monograde.project.views import screens

        return screens.worst_clashes(self._now)

    def second_looks(self) -> screens.SecondLooks:
        """The first few answers and reasons of `review`."""
        from monograde.project.views import screens

        return screens.second_looks(self._now)

    def page_of_rows(self, query: paging.RowQuery) -> paging.PageOfRows:
        """Part of the graded table, filtered and sorted."""
        from monograde.project.views import paging

        now = self._now
        return paging.page_of_rows(now.edition, now.learner(), query)

    def map(self, x: str, y: str, *, narrow: bool = False) -> maps.Map:
        """The commonest grade in each cell of two columns; `narrow` halves the cells across."""
        from monograde.project.views import maps
        from monograde.project.views.columns import axes

        now = self._now
        columns = axes(now.edition)
        if x not in columns or y not in columns:
            raise ProjectError(f"A map takes two of the columns {', '.join(columns)}.")
        return maps.heat_map(now.edition, now.learner(), columns[x], columns[y], narrow)

    def curves(self) -> list[curves.ShownCurve]:
        """How the mean grade changes along each column, scaled for drawing."""
        from monograde.project.views import curves

        now = self._now
        return curves.shown_curves(now.edition, now.learner())
