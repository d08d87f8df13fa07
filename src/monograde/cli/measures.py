"""The validation and the grades' shares, in the terminal."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

from monograde.cli.output import print_table, say
from monograde.figures import percent
from monograde.project import Project
from monograde.project.shapes import Status, Validation

WIDEST = 8  # grades that fit side by side

Validate = Annotated[
    bool, Option("--validate", help="Random rows, to measure how often the grades are right.")
]
Focus = Annotated[
    str | None,
    Option(metavar="GRADE", help="With --validate: aim at this grade, if few rows have it."),
]


def show_measures(found: Status) -> None:
    shares = found["shares"]
    spans = {"95% interval": ("low", "high"), "the bounds allow": ("least", "most")}
    if all(own["least"] == own["most"] for own in shares.values()):
        spans = {}
    rows = (
        [grade, percent(own["share"]), *(_span(own, *ends) for ends in spans.values())]
        for grade, own in shares.items()
    )
    say()
    print_table(["grade", "share", *spans], rows)
    if found["validation"]["asked"] or found["validation"]["not_drawn"]:
        show_validation(found["validation"])
    elif found["estimated"] or found["implied"]:
        say("\nTo measure how often the grades are right: `ask --validate 30`.")


def _span(figures: Mapping[str, Any], low: str, high: str) -> str:
    return f"{percent(figures[low])} to {percent(figures[high])}"


def show_validated(project: Project) -> None:
    """After validation answers: how many count, but not how they fared, to keep the rest blind."""
    found = project.validation()
    say(f"The validation has {found['asked']:,} so far; `status` gives its result.")
    if found["not_drawn"]:
        say(
            f"It leaves out {found['not_drawn']:,} that its draw has not reached. "
            "`next --validate` gives its rows.",
            "yellow",
        )


def show_validation(found: Validation) -> None:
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
