"""The command `run`: a program answers the questions."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated

from typer import Exit, Option

from monograde.cli import wording
from monograde.cli.options import By, Json, Part, ProjectPath
from monograde.cli.output import print_json, safe, say
from monograde.figures import counted
from monograde.project import Project
from monograde.project.log.words import answered
from monograde.project.shapes import Reply, Run

_ENDINGS = {
    "budget": "The budget is used up. Run the command again to go on.",
    "done": "Done: nothing is left to ask.",
    "failing": "Stopped, because the oracle keeps failing.",
}


def run(
    path: ProjectPath,
    oracle: Annotated[
        str,
        Option(metavar="CMD", help="The program: it reads a row as JSON and prints a grade."),
    ],
    budget: Annotated[int, Option(metavar="N", help="The most calls to make in this run.")],
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Kill a call that takes longer.")
    ] = None,
    jobs: Annotated[int, Option(metavar="N", help="How many calls to make at once.")] = 1,
    retry: Annotated[bool, Option("--retry", help="Let rows that failed be asked again.")] = False,
    until_advised: Annotated[
        bool, Option("--until-advised", help="End as soon as stopping is advised.")
    ] = False,
    part: Part = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Let a program answer. Every reply is saved at once, so running again resumes.

    The command is not run by a shell. The exit status is 1 if the oracle keeps failing.

    \b
      monograde run loans.monograde --oracle "python grade.py" --budget 50
      monograde run rigs.monograde --oracle ./simulate --budget 200 --jobs 4 --timeout 600
    """
    project = Project(path)
    on_reply = None if as_json else partial(_show_reply, project)
    try:
        with _interrupted_by_signals():
            result = project.run(
                oracle,
                budget,
                timeout=timeout,
                jobs=jobs,
                by=by,
                part=part,
                retry=retry,
                until_advised=until_advised,
                on_reply=on_reply,
            )
    except KeyboardInterrupt:
        say(
            "Interrupted. The replies so far are saved; run the command again to go on.", error=True
        )
        raise Exit(130) from None
    if as_json:
        print_json(result)
    else:
        _show_run(result)
    if result["stopped"] == "failing":
        raise Exit(1)


@contextmanager
def _interrupted_by_signals() -> Iterator[None]:
    """Treat a request to stop like Ctrl-C, so that the oracle's processes are killed too."""
    stops = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
    stops = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]  # not under nohup
    for stop in stops:
        signal.signal(stop, signal.default_int_handler)
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


def _show_reply(project: Project, reply: Reply) -> None:
    if reply["failure"]:
        say(safe(f"Case {reply['id']}: no grade. {reply['failure']}"), "yellow")
        return
    effect = "clashes" if reply["clash"] else f"settled {wording.settled(project, reply)}"
    say(safe(f"Case {reply['id']}: {answered(reply['grade'], reply['number'])} ({effect})"))


def _show_run(result: Run) -> None:
    failed = len(result["failures"])
    say(
        f"\n{counted(result['asked'], 'call')}: {result['answered']:,} answered, {failed:,} failed."
    )
    say(wording.progress_line(result["progress"]))
    say(result["message"] or _ENDINGS[result["stopped"]])
    if failed:
        say("Rows that failed are passed over. Once the oracle is mended, add --retry.", "yellow")
