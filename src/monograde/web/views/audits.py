"""An audit as the page shows it: with each clash's cells as the file had them."""

from monograde.project.results.audit import Audit, Graded
from monograde.tables import Spec, cells_of, plain_values, row_ids
from monograde.web.views import Json
from monograde.web.views.columns import cell_text

CLASHES_SHOWN = 4


def shown_audit(audit: Audit, spec: Spec) -> Json:
    """`to_dict`, with the `added` columns, and every ordered column in the first clashes."""
    ids = row_ids(audit.repaired, spec)
    plain = plain_values(audit.repaired, spec) if spec.formulas.texts else audit.repaired

    def text(name: str, case: Graded) -> str | None:
        cells = cells_of(plain if name in spec.formulas.texts else audit.repaired, name)
        return cell_text(audit.look, cells.name, cells[ids.index_of(case["id"]) or 0])

    worst = []
    for clash in audit.worst_clashes[:CLASHES_SHOWN]:
        lower = clash["lower"]
        others = {difference["column"]: clash["higher"] for difference in clash["columns"]}
        columns = [
            {
                "column": name,
                "lower": text(name, lower),
                "higher": text(name, others.get(name, lower)),
            }
            for name in spec.columns
        ]
        worst.append({**clash, "columns": columns})
    return audit.to_dict() | {"worst_clashes": worst, "added": audit.added_columns}
