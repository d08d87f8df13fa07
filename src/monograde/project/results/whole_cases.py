"""Answers to whole cases that the parts rule out, each with the path of answers that does so."""

import numpy as np

from monograde.figures import bound_words
from monograde.learning.evidence.log import Case
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import at_indices
from monograde.project.log.words import signed
from monograde.project.shapes import AgainstParts, Ground

WORST = 10


def count_against_parts(book: Casebook) -> int:
    return len(book.hierarchy.against_parts()) if book.parts else 0


def against_parts(book: Casebook, case: Case | None = None) -> list[AgainstParts]:
    """Those that lie furthest off: of all, or of one case."""
    if not count_against_parts(book):
        return []
    standing = book.hierarchy.state.standing
    tree, points, gaps = standing.tree, standing.points, standing.gaps
    some = np.flatnonzero((gaps != 0) & (case is None or points.case == book.log.number(case)))
    some = some[np.argsort(-np.abs(gaps[some]), kind="stable")[:WORST]]
    paths, found = next(tree.paths(points.cases.take(some))), []
    for row, answer in enumerate(at_indices(book, points.entry[some])):
        path = []
        for name, below, grade, point in paths.grounds(tree.relied_on, row, gaps[some[row]] < 0):
            own = book.parts[name]
            (entry,) = at_indices(own, [tree.relied_on[name].entry[point]])
            lead = f"{name or 'the final grade'} is {bound_words(own.spec.grades, grade, below)}"
            path.append(
                Ground(
                    part=name or None,
                    bound="at least" if below else "at most",
                    grade=own.spec.grades[grade],
                    entry=entry,
                    text=f"{lead}, {'by' if entry['bound'] else 'since'} {signed(own, entry)}",
                )
            )
        found.append(AgainstParts(answer=answer, path=path, text=signed(book, answer)))
    return found
