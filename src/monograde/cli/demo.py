"""The command demo: the whole job on the bundled cars, with their recorded economy answering."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import Force, Json
from monograde.cli.show import count, print_json, print_table, progress_bar, say

INPUTS = ("cars.csv", "cars.toml", "incidents.toml")


def demo(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write.")] = Path("demo"),
    budget: Annotated[int, Option(metavar="N", min=1, help="How many questions to ask.")] = 30,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Grade the bundled cars, with their recorded economy answering.

    \b
      monograde demo
    """
    with progress_bar("Grading the cars (the first run also compiles)") as report:
        from monograde import examples
        from monograde.project import Project
        from monograde.project.guarding import guarded

        folder.mkdir(parents=True, exist_ok=True)
        for name in INPUTS:
            if not (folder / name).exists():
                (folder / name).write_bytes(examples.read_file(name))
        out = folder / "cars-graded.csv"
        steps = []
        with guarded(out, force=force), TemporaryDirectory() as scratch:
            project = Project.init(Path(scratch) / "cars.monograde", *examples.cars())
            for asked in range(1, budget + 1):
                questions = project.next()["questions"]
                for question in questions:
                    project.answer(question["id"], question["values"]["economy"])
                last = not questions or asked == budget
                if asked in (5, 10, 20, 50, 100) or last:
                    graded, progress = project.graded(), project.progress()
                    right = int((graded["grade"] == graded["economy"]).sum())
                    steps.append(
                        {
                            "questions": asked if questions else asked - 1,
                            "settled": progress["answered"] + progress["implied"],
                            "accuracy": round(right / len(graded), 4),
                        }
                    )
                report(asked, budget)
                if last:
                    break
            project.export(out)
    if as_json:
        print_json({**steps[-1], **progress, "steps": steps, "out": str(out)})
        return
    say(f"{count(progress['rows'], 'car')}, graded low, medium or high in fuel economy.", "bold")
    say(f"Each car's recorded economy answers for the expert.\n{examples.CARS_CREDIT}\n")
    print_table(
        ["questions asked", "rows settled", "accuracy on all rows"],
        [(step["questions"], step["settled"], f"{step['accuracy']:.1%}") for step in steps],
    )
    say(f"\n{wording.progress_line(progress)}\nThe graded table is {out}.")
    _show_next_steps(folder)


def _show_next_steps(folder: Path) -> None:
    program = wording.command()
    say("\nTo grade your own file, say which way each column pushes the grade:", "bold")
    say(f"  {program} init my.monograde my.xlsx --up income --down debt --grades no,maybe,yes")
    say(f"  {program} ask my.monograde")
    say(f"  {program} export my.monograde graded.xlsx")
    say("Or do it all on a page:", "bold")
    say(f"  {program} serve")
    say("Or decide how urgent 96 kinds of incident are:", "bold")
    spec = folder / "incidents.toml"
    say(f"  {wording.command('init', 'incidents.monograde', '--grid', '--spec', spec)}")
    say(f"  {program} ask incidents.monograde")
