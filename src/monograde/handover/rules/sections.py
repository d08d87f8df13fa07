"""The rules of a hierarchy: a section for each part."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from monograde.handover.fields import Field
from monograde.handover.rules.minimal import Rules
from monograde.handover.sql import through_parts
from monograde.handover.words import word
from monograde.tables import Spec


@dataclass(frozen=True)
class PartRules:
    """`parts` has each one's `Rules`, and under "" the final grade's.

    `fields` are the columns as the user's own table holds them.
    """

    parts: Mapping[str, Rules]
    spec: Spec
    fields: Mapping[str, Field]

    def text(self) -> str:
        headings = (f"Part {word(name)}" if name else "The final grade" for name in self.parts)
        sections = zip(headings, self.parts.values(), strict=True)
        return "\n\n".join(f"{head}\n{'=' * len(head)}\n\n{own.text()}" for head, own in sections)

    def to_dict(self) -> dict[str, Any]:
        """Each part follows those that it takes. The last is the final grade, named None."""
        parts = [{"part": name or None, **own.to_dict()} for name, own in self.parts.items()]
        return {"grades": list(self.spec.grades), "parts": parts}

    def json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)

    def sql(self, dialect: str | None = None) -> str:
        """One expression: the final grade where every part's grade is implied, and else NULL."""

        def expression(name: str, fields: tuple[Field, ...]) -> str:
            own = self.parts[name]
            phrasing = replace(own.phrasing, fields={field.column: field for field in fields})
            return replace(own, phrasing=phrasing).sql(dialect)

        inputs = {
            name: [
                self.fields.get(n) or replace(f, is_part=True)
                for n, f in own.phrasing.fields.items()
            ]
            for name, own in self.parts.items()
        }
        return through_parts(inputs, expression, dialect)
