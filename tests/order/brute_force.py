"""Slow, obvious twins of the counting, sampling and relabelling kernels."""

from itertools import product

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

# The observed cells of Soons and Feelders' Table 1, in the order of their Tables 2 and 3.
PAPER_CELLS = [(1, 1), (2, 1), (1, 2), (4, 2), (1, 3), (2, 3), (3, 3), (4, 3), (2, 4), (3, 4)]


def small_tables(max_rows, max_columns):
    """Tables of few values, so with many ties."""
    shapes = st.tuples(st.integers(1, max_rows), st.integers(1, max_columns))
    return arrays(np.int64, shapes, elements=st.integers(0, 3), fill=st.nothing())


def at_most(X):
    """`[i, j]` says whether row i is at most row j in every column."""
    X = np.asarray(X)
    return (X[:, None] <= X[None]).all(axis=2)


def clash_matrix(X, low, high):
    return at_most(X) & (np.asarray(low)[:, None] > np.asarray(high)[None])


def monotone_gradings(X, n_grades):
    gradings = np.array(list(product(range(n_grades), repeat=len(X))))
    lower, higher = np.nonzero(at_most(X))
    return gradings[(gradings[:, lower] <= gradings[:, higher]).all(axis=1)]
