"""Strategies, replayed on a table that is graded already. This needs no project file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from monograde.errors import MonogradeError
from monograde.project.store.outputs import guarded, refuse_to_destroy
from monograde.tables import Spec

if TYPE_CHECKING:
    from monograde.learning.learning_curves import Simulation
    from monograde.tables import FilePath

_PICTURES = (".png", ".svg", ".pdf")


class Simulating:
    @staticmethod
    def simulate(
        table: Any,
        spec: Spec | FilePath,
        known: str,
        *,
        plot: FilePath | None = None,
        force: bool = False,
        **options: Any,
    ) -> Simulation:
        """Replay strategies against known grades, with the options of `simulation.simulate`.

        `plot` names a PNG, SVG or PDF file for the learning curves.
        """
        from monograde.learning.simulation import simulate
        from monograde.project.editions.inputs import as_spec, as_table

        if plot is not None:  # refused before the runs, not after them
            _check_picture(Path(plot))
            refuse_to_destroy(plot, inputs=[table, spec], force=force)
        order = as_spec(spec)
        result = simulate(as_table(table, order, known), order, known, **options)
        if plot is not None:
            with guarded(plot, inputs=[table, spec], force=force) as draft:
                _draw(result, draft)
        return result


def _check_picture(path: Path) -> None:
    if path.suffix.lower() not in _PICTURES:
        raise MonogradeError(f"Cannot draw {path}: end its name in one of {', '.join(_PICTURES)}.")
    if not path.parent.is_dir():
        raise MonogradeError(f"Cannot draw {path}: there is no folder {path.parent}.")


def _draw(result: Simulation, path: Path) -> None:
    from matplotlib.figure import Figure

    from monograde.learning.plots import plot_learning_curves

    figure = Figure((7.5, 4.5), dpi=150, layout="constrained")
    plot_learning_curves(result, figure.subplots())
    figure.savefig(path)
