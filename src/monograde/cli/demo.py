"""The command demo: the whole job on a bundled table, with its recorded grades answering."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import Force, Json
from monograde.cli.output import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from monograde.project.demo import Demonstration


def demo(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write.")] = Path("demo"),
    example: Annotated[Literal["loans", "cars"], Option(help="The table to grade.")] = "loans",
    budget: Annotated[int, Option(metavar="N", min=1, help="How many questions to ask.")] = 60,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Grade a bundled table, with its recorded grades answering, and end with a scorecard.

    \b
      monograde demo
    """
    with progress_bar("Grading") as report:
        from monograde.project.demo import demonstrate

        shown = demonstrate(example, folder, budget, force, report)
    if as_json:
        print_json({**shown["steps"][-1], **shown["progress"], **shown})
        return
    _show(shown)
    _show_next_steps(folder)


def _show(shown: "Demonstration") -> None:
    say(shown["about"], "bold")
    say(f"Its column {shown['known']} answers for the expert.\n")
    rare = shown["rarest"]
    print_table(
        ["questions asked", "rows graded right", f"{rare} cases found", f"wrongly {rare}"],
        [
            (
                s["questions"],
                f"{s['accuracy']:.1%}",
                f"{s['found']} of {shown['rare']}",
                s["false_alarms"],
            )
            for s in shown["steps"]
        ],
    )
    say(f"\nAlways giving the commonest grade would be right on {shown['commonest']:.1%}.")
    say("\nThe scorecard", "bold")
    say(shown["scorecard"])
    say("\nA validation, on rows drawn at random", "bold")
    say(shown["validation"]["message"])
    say(f"\nThe graded table is {shown['out']}.")


def _show_next_steps(folder: Path) -> None:
    program = wording.command()
    say("\nTo grade your own file, say which way each column pushes the grade:", "bold")
    say(f"  {program} init my.monograde my.xlsx --up income --down debt --grades no,maybe,yes")
    say(f"  {program} ask my.monograde")
    say(f"  {program} export my.monograde graded.xlsx")
    say(f"  {program} scorecard my.monograde")
    say("Or do it all on a page:", "bold")
    say(f"  {program} serve")
    say("Or decide how urgent 96 kinds of incident are:", "bold")
    spec = folder / "incidents.toml"
    say(f"  {wording.command('init', 'incidents.monograde', '--grid', '--spec', spec)}")
    say(f"  {program} ask incidents.monograde")
