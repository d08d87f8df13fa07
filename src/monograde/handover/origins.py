"""What a file of SSVC or DEXi said of a column, a part or the grades. It goes back as it came."""

from typing import Any, NamedTuple

Json = dict[str, Any]


class Origin(NamedTuple):
    """A decision point of SSVC, or an attribute of DEXi. It and its values have a "definition"."""

    id: str
    point: Json  # as the file had it
    name: str  # today's
    values: dict[str, Json]  # under today's names, by the `match_key` of each
