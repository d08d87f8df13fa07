"""Least squares over an order's cone."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from monograde.order.matrices import cone_inequalities


def cone_solver(gram: np.ndarray, order: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from M.T @ b to the x >= 0 that respects `order` and minimises |M @ x - b|.

    `gram` is M.T @ M. In coordinates that make it the identity, the answer is a projection on
    a cone, which is what remains after projecting on the polar cone (Moreau). The inequalities
    generate the polar cone, so that step is non-negative least squares.
    """
    sizes, axes = np.linalg.eigh(gram)
    # The floor is a faint ridge: where columns of M repeat, they share their weight.
    whiten = axes / np.sqrt(np.maximum(sizes, 1e-10 * sizes[-1]))
    polar = (cone_inequalities(order) @ whiten).T
    polar /= np.linalg.norm(polar, axis=0)

    def solve(moments: np.ndarray) -> np.ndarray:
        target = whiten.T @ moments
        x = whiten @ (target - polar @ nnls(polar, target, maxiter=30 * polar.shape[1])[0])
        return np.where(order, np.maximum(x, 0.0), 0.0).max(axis=1)  # undo rounding's breaches

    return solve
