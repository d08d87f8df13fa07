"""Arrays in, arrays out: dominance, counting, sampling, relabelling and metrics."""

from monograde.order.artificial import make_matrix_data, make_normal_data
from monograde.order.clashes import clash_counts, clash_pairs, fewest_to_drop
from monograde.order.dominance import comparability, dominance_counts
from monograde.order.lower_sets import count_lower_sets, lower_set_shares
from monograde.order.matrices import (
    cone_generators,
    cone_inequalities,
    order_from_pairs,
    order_matrix,
)
from monograde.order.metrics import kendall, multiclass_auc, spearman
from monograde.order.relabelling import relabel
from monograde.order.sampling import sample_monotone

__all__ = [
    "clash_counts",
    "clash_pairs",
    "comparability",
    "cone_generators",
    "cone_inequalities",
    "count_lower_sets",
    "dominance_counts",
    "fewest_to_drop",
    "kendall",
    "lower_set_shares",
    "make_matrix_data",
    "make_normal_data",
    "multiclass_auc",
    "order_from_pairs",
    "order_matrix",
    "relabel",
    "sample_monotone",
    "spearman",
]
