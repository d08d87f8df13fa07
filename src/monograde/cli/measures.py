"""The validation and the grades' shares, in the terminal."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from monograde.cli.show import print_table, say

if TYPE_CHECKING:
    from monograde.project import Project
    from monograde.project.measures import Validation
    from monograde.project.results import Status

WIDEST = 8  # grades that fit side by side

Validate = Annotated[
    bool, Option("--validate", help="Random rows, to measure how often the grades are right.")
]


def show_measures(found: "Status") -> None:
    say()
    print_table(
        ["grade", "share", "95% interval", "the bounds allow"],
        (
            [
                grade,
                _percent(own["share"]),
                f"{_percent(own['low'])} to {_percent(own['high'])}",
                f"{_percent(own['least'])} to {_percent(own['most'])}",
            ]
            for grade, own in found["shares"].items()
        ),
    )
    if found["validation"]["asked"] or found["validation"]["not_drawn"]:
        show_validation(found["validation"])
    elif found["estimated"] or found["implied"]:
        say("\nTo measure how often the grades are right: `ask --validate 30`.")


def show_validated(project: "Project") -> None:
    """After validation answers: how many count, but not how they fared, to keep the rest blind."""
    found = project.validation()
    say(f"The validation has {found['asked']:,} so far; `status` gives its result.")
    if found["not_drawn"]:
        say(
            f"It leaves out {found['not_drawn']:,} that its draw has not reached. "
            "`next --validate` gives its rows.",
            "yellow",
        )


def show_validation(found: "Validation") -> None:
    say(f"\n{found['message']}", "yellow" if found["old"] else "bold")
    confusion = found["confusion"]
    if found["right"] == found["asked"]:
        return
    if len(confusion) <= WIDEST:
        heads = ["answer", *(f"had {grade}" for grade in confusion)]
        print_table(heads, ([answer, *had.values()] for answer, had in confusion.items()))
    else:
        cells = ((answer, *cell) for answer, had in confusion.items() for cell in had.items())
        print_table(["answer", "had", "rows"], (list(cell) for cell in cells if cell[2]))


def _percent(share: float) -> str:
    """A share that is not quite none, or not quite all, never reads as if it were."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"
