import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog, nnls

from benchmarks.datasets import load
from monograde.errors import MonogradeError
from monograde.order import clash_counts, relabel
from monograde.order.cuts import minimum_cut
from monograde.order.ranks import as_ranks
from monograde.order.relabelling import LOSSES
from tests.order.brute_force import at_most, clash_matrix, monotone_gradings, small_tables

SEEDS = st.integers(0, 10**6)

# Clashing pairs, least absolute change and fewest rows changed.
PUBLIC_TABLES = {
    "pima": (482, 53, 53),
    "cpu": (161, 26, 25),
    "esl": (1125, 104, 98),
    "windsor_housing": (1288, 134, 119),
    "auto_mpg": (3325, 180, 143),
    "era": (16730, 1161, 658),
}


def noisy_rows(rng, n):
    """Ties or none, one to four columns, and labels that follow them loosely."""
    X = rng.integers(rng.choice([4, 1000]), size=(n, rng.integers(1, 5)))
    return X, X.mean(axis=1) / max(X.max(), 1) + rng.normal(scale=0.2, size=n)


def differences(X):
    """A matrix that gives, for each ordered pair, the lower row's label minus the higher row's."""
    lower, higher = np.nonzero(at_most(X))
    pick = sparse.eye_array(len(X), format="csr")
    return pick[lower] - pick[higher]


@given(small_tables(max_rows=7, max_columns=3), SEEDS)
def test_absolute_loss_gives_the_lowest_best_labels(X, seed):
    rng = np.random.default_rng(seed)
    y, weights = rng.integers(4, size=len(X)), rng.integers(1, 4, size=len(X))
    gradings = monotone_gradings(X, 4)
    losses = np.abs(gradings - y) @ weights
    lowest = gradings[losses == losses.min()].min(axis=0)
    assert relabel(X, y, weights=weights).tolist() == lowest.tolist()


@given(small_tables(max_rows=7, max_columns=3), SEEDS)
def test_zero_one_loss_matches_brute_force(X, seed):
    rng = np.random.default_rng(seed)
    y, weights = rng.integers(4, size=len(X)), rng.integers(4, size=len(X)) / 3
    gradings = monotone_gradings(X, 4)
    labels = relabel(X, y, "zero-one", weights)
    assert (gradings == labels).all(axis=1).any()
    assert (labels != y) @ weights == pytest.approx(((gradings != y) @ weights).min())
    same_rows_kept = gradings[(gradings == y)[:, labels == y].all(axis=1)]
    if len(np.unique(np.column_stack([X, y]), axis=0)) == len(X):
        assert np.abs(labels - y).sum() == np.abs(same_rows_kept - y).sum(axis=1).min()


@given(SEEDS)
def test_absolute_loss_matches_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    X, y = noisy_rows(rng, 150)
    y, weights = y.round(rng.integers(3)), rng.exponential(size=150)
    gaps = differences(X)
    best = linprog(np.tile(weights, 2), A_ub=sparse.hstack([gaps, -gaps]), b_ub=-gaps @ y).fun
    labels = relabel(X, y, weights=weights)
    assert not clash_matrix(X, labels, labels).any()
    assert np.abs(labels - y) @ weights == pytest.approx(best)


@given(SEEDS)
def test_squared_loss_matches_the_projection_on_the_cone(seed):
    rng = np.random.default_rng(seed)
    X, y = noisy_rows(rng, 30)
    weights = rng.uniform(0.1, 3, size=30)
    polar = (differences(X).toarray() / np.sqrt(weights)).T
    best = y - polar @ nnls(polar, y * np.sqrt(weights))[0] / np.sqrt(weights)
    labels = relabel(X, y, "squared", weights)
    assert not clash_matrix(X, labels, labels).any()
    assert labels == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_the_cut_is_worth_as_much_as_the_greatest_flow_on_listed_arcs(seed):
    rng = np.random.default_rng(seed)
    X, y = noisy_rows(rng, 700)
    high = y > np.median(y)
    sources, sinks = X[high], X[~high]
    supply, demand = rng.integers(1, 9, size=(2, 350))
    listed = (sources[:, None] <= sinks[None]).all(axis=2)
    network = np.zeros((702, 702), np.int32)
    network[700, :350], network[:350, 350:700], network[350:700, 701] = supply, 99 * listed, demand

    from_sources, from_sinks = minimum_cut(sources, supply, sinks, demand)
    assert not listed[from_sources][:, ~from_sinks].any()
    flow = sparse.csgraph.maximum_flow(sparse.csr_array(network), 700, 701).flow_value
    assert supply[~from_sources].sum() + demand[from_sinks].sum() == flow


def test_squared_loss_pools_a_clash():
    X = [[0, 0], [1, 0], [0, 1], [1, 1]]
    assert relabel(X, [1, 0, 2, 3], loss="squared").tolist() == [0.5, 0.5, 2, 3]


@pytest.mark.parametrize("loss", LOSSES)
def test_monotone_labels_stay_as_they_are_whatever_their_weight(loss):
    X = np.random.default_rng(0).integers(5, size=(100, 3))
    y = X.sum(axis=1) / 10
    assert relabel(X, y, loss).tolist() == y.tolist()
    assert relabel(X, y, loss, weights=np.arange(100) % 2).tolist() == y.tolist()
    assert relabel(np.empty((0, 2)), [], loss).shape == (0,)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_row_without_weight_gives_way(loss):
    labels = relabel([[0], [1], [2]], [5, 9, 7], loss, weights=[1, 0, 1])
    assert labels == pytest.approx([5, 7, 7])


@pytest.mark.parametrize("name", PUBLIC_TABLES)
def test_public_tables(data_dir, name):
    table = load(data_dir, name, "truth")
    X, y = table.X, table.y
    pairs = clash_counts(as_ranks(X), y, y)[0].sum()
    labels = relabel(X, y)
    found = pairs, np.abs(labels - y).sum(), (relabel(X, y, "zero-one") != y).sum()
    assert found == PUBLIC_TABLES[name]
    assert np.array_equal(labels, load(data_dir, name).y)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"X": [[0], [np.nan]]}, r"X\[1, 0\] is NaN"),
        ({"y": [0, np.nan]}, r"y\[1\] is NaN"),
        ({"y": [0, None]}, "only numbers"),
        ({"y": ["low", "high"]}, "Number word grades"),
        ({"y": [0, 1, 2]}, "each of the 2 rows"),
        ({"weights": [1, -1]}, r"weights\[1\] is -1"),
        ({"loss": "hinge"}, "absolute, zero-one, squared"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(MonogradeError, match=cause):
        relabel(**{"X": [[0], [1]], "y": [1, 0], **arguments})
