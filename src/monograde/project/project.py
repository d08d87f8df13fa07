"""Project: one method for each command."""

from typing import Any

from monograde.project.methods.answering import Answering
from monograde.project.methods.changing import Changing
from monograde.project.methods.handing import Handing
from monograde.project.methods.looking import Looking
from monograde.project.methods.mending import Mending
from monograde.project.methods.recovering import Recovering
from monograde.project.methods.simulating import Simulating
from monograde.project.methods.studying import Studying
from monograde.project.methods.team import Teaming
from monograde.project.methods.viewing import Viewing
from monograde.project.oracle.runs import Oracle, Run, run_oracle


class Project(
    Changing,
    Answering,
    Teaming,
    Looking,
    Handing,
    Viewing,
    Mending,
    Studying,
    Simulating,
    Recovering,
):
    """A table, its spec and every answer given, in one file.

    A method that records something returns only once it is on disk. Several processes may use one
    file at once: each call first reads what the others have added. Threads may share one Project
    if they take turns.

    Methods that record take two optional guards, for fronts that may send a request twice:

    - `key`, any text unique to the request. If it is in the log already, nothing is added.
    - `seen`, the `revision` at which the user looked. If the request would now mean something
      else than it did then, `StaleError` is raised.
    """

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r})"

    def run(self, oracle: Oracle, budget: int, **options: Any) -> Run:
        """Let a command or a function answer. The options are those of `oracle.run_oracle`."""
        return run_oracle(self, oracle, budget, **options)
