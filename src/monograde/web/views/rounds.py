"""How far the validation that is under way has come."""

from monograde.project import Casebook
from monograde.project.log import validation
from monograde.web.views import Json


def validation_round(book: Casebook) -> Json:
    """The answers `given` in it, the `goal` that was last set for it, and its `focus`."""
    later = book.history.entries[validation.ended(book) :]
    own = [entry for entry in later if entry.kind == "answer" and "validation" in entry.facts]
    goals = (entry.facts.get("goal") for entry in reversed(own))
    return {
        "given": sum(entry.number not in book.history.undone for entry in own),
        "goal": next(filter(None, goals), None),
        "focus": validation.focus_of(book),
    }
