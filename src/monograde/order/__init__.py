"""Arrays in, arrays out: dominance, counting, sampling, relabelling and metrics."""

from typing import TYPE_CHECKING

from monograde.lazy import on_first_use

if TYPE_CHECKING:
    from monograde.order.artificial import make_matrix_data as make_matrix_data
    from monograde.order.artificial import make_normal_data as make_normal_data
    from monograde.order.clashes import clash_counts as clash_counts
    from monograde.order.clashes import clash_pairs as clash_pairs
    from monograde.order.clashes import fewest_to_drop as fewest_to_drop
    from monograde.order.dominance import comparability as comparability
    from monograde.order.dominance import dominance_counts as dominance_counts
    from monograde.order.lower_sets import count_lower_sets as count_lower_sets
    from monograde.order.lower_sets import lower_set_shares as lower_set_shares
    from monograde.order.matrices import cone_generators as cone_generators
    from monograde.order.matrices import cone_inequalities as cone_inequalities
    from monograde.order.matrices import order_from_pairs as order_from_pairs
    from monograde.order.matrices import order_matrix as order_matrix
    from monograde.order.metrics import kendall as kendall
    from monograde.order.metrics import multiclass_auc as multiclass_auc
    from monograde.order.metrics import spearman as spearman
    from monograde.order.relabelling import relabel as relabel
    from monograde.order.sampling import sample_monotone as sample_monotone

# Loaded on first use, so that only the kernels that are needed are imported.
_HOMES = {
    "clash_counts": ".clashes",
    "clash_pairs": ".clashes",
    "comparability": ".dominance",
    "cone_generators": ".matrices",
    "cone_inequalities": ".matrices",
    "count_lower_sets": ".lower_sets",
    "dominance_counts": ".dominance",
    "fewest_to_drop": ".clashes",
    "kendall": ".metrics",
    "lower_set_shares": ".lower_sets",
    "make_matrix_data": ".artificial",
    "make_normal_data": ".artificial",
    "multiclass_auc": ".metrics",
    "order_from_pairs": ".matrices",
    "order_matrix": ".matrices",
    "relabel": ".relabelling",
    "sample_monotone": ".sampling",
    "spearman": ".metrics",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = on_first_use(__name__, _HOMES)
