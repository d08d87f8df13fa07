"""Strategies, replayed on a table that is graded already. This needs no project file."""

from pathlib import Path
from typing import Any

from monograde.errors import MonogradeError
from monograde.learning.learning_curves import Simulation
from monograde.learning.simulation import simulate
from monograde.project.editions.inputs import as_spec, as_table
from monograde.project.store.outputs import guarded, refuse_to_destroy
from monograde.tables import FilePath, Spec

PICTURES = (".png", ".svg", ".pdf")


def simulate_file(
    table: Any, spec: Spec | FilePath, known: str, plot: Path | None, force: bool, **options: Any
) -> Simulation:
    if plot is not None:  # refused before the runs, not after them
        if plot.suffix.lower() not in PICTURES:
            remedy = f"End its name in one of {', '.join(PICTURES)}."
            raise MonogradeError(f"Cannot draw {plot}.", remedy=remedy)
        if not plot.parent.is_dir():
            raise MonogradeError(f"Cannot draw {plot}: there is no folder {plot.parent}.")
        refuse_to_destroy(plot, inputs=[table, spec], force=force)
    order = as_spec(spec)
    result = simulate(as_table(table, order, known), order, known, **options)
    if plot is not None:
        from matplotlib.figure import Figure

        from monograde.learning.plots import plot_learning_curves

        figure = Figure((7.5, 4.5), dpi=150, layout="constrained")
        plot_learning_curves(result, figure.subplots())
        with guarded(plot, inputs=[table, spec], force=force) as draft:
            figure.savefig(draft)
    return result
