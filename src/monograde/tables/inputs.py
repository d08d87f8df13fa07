"""The columns of the table that a spec's formulas read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from monograde.errors import SpecError
from monograde.tables.column import Column
from monograde.tables.formulas import (
    FORMS,
    names_in,
    parse,
    rewritten,
    safe_digits,
    too_large,
    written,
)
from monograde.tables.limits import MAX_FORMULA_SIGNS
from monograde.tables.names import column_key, find_name, quoted, twins


@dataclass(frozen=True)
class Formulas:
    """Those of some columns. Each name is spelt as the spec spells it, or else as it first came.

    texts: each formula, with those that it uses written out in brackets.
    inputs: how each column that they read is taken as numbers, dates or durations.
    sources: all that is read from the table: the columns with no formula, then the other inputs.
    """

    texts: dict[str, str]
    inputs: dict[str, Column]
    sources: dict[str, Column]
    respelt: frozenset[str] = frozenset()  # names in formulas that gave way to another spelling

    @classmethod
    def of(cls, columns: Mapping[str, Column]) -> "Formulas":
        """Raises `SpecError` for a formula that is no arithmetic, too large, or in a circle."""
        own: dict[str, list[str]] = {}
        for name, column in columns.items():
            if column.formula is not None:
                with _blaming(name):
                    own[name] = list(names_in(parse(column.formula)))
        if not own:
            return cls({}, {}, dict(columns))
        key, named = column_key(columns, *own.values()), [n for some in own.values() for n in some]
        spelt = {key(name): name for name in reversed([*columns, *named])}
        texts: dict[str, str] = {}

        def write_out(name: str, *users: str) -> str:
            if name in users:
                circle = " uses ".join(map(quoted, [*users[users.index(name) :], name]))
                raise SpecError(
                    f"goes round in a circle: {circle}.",
                    remedy="Give each formula a name of its own, which its inputs do not have.",
                )
            if len(users) > MAX_FORMULA_SIGNS:
                raise too_large("is too long")

            def put(used: str) -> str:
                used = spelt[key(used)]
                return f"({write_out(used, *users, name)})" if used in own else written(used)

            if name not in texts:
                texts[name] = rewritten(columns[name].formula or "", put)
                safe_digits(parse(texts[name]))
            return texts[name]

        inputs: dict[str, Column] = {}
        for name in own:
            with _blaming(name):
                if not (used := dict.fromkeys(names_in(parse(write_out(name))))):
                    raise SpecError("names no column.", remedy="Use at least one.")
            for each in used:
                so_far = inputs.get(each, Column())
                inputs[each] = _as_input(columns.get(each), columns[name], so_far)
        sources = {name: column for name, column in columns.items() if name not in own}
        sources |= {name: column for name, column in inputs.items() if name not in sources}
        respelt = frozenset(name for name in named if spelt[key(name)] != name)
        return cls({name: texts[name] for name in own}, inputs, sources, respelt)

    def inputs_of(self, name: str) -> list[str]:
        """Those of one formula."""
        return list(dict.fromkeys(names_in(parse(self.texts[name]))))

    def user_of(self, name: str) -> str:
        """The first formula that reads this input."""
        return next(formula for formula in self.texts if name in self.inputs_of(formula))

    def check(self, headers: Sequence[str]) -> None:
        """Refuse a table that lacks an input, or in which a name could mean two columns."""
        for name in self.inputs:
            try:
                find_name(headers, name)
            except SpecError as error:
                used = f"The formula of column {quoted(self.user_of(name))} uses {quoted(name)}."
                error.cause = f"{used} {error.cause}"
                raise
        for name in self.respelt.intersection(twins(headers)):
            raise SpecError(
                f"A formula uses {quoted(name)}, and the table has that name in two spellings.",
                remedy="Name both columns in the spec, or rename one.",
                setting="columns",
            )


def _as_input(own: Column | None, user: Column, so_far: Column) -> Column:
    """An input has its `own` blanks and codes if the spec orders it, and else its formulas'."""
    if own is not None:
        return Column(missing=own.missing, codes=own.codes or own.aliases)
    missing = tuple(dict.fromkeys([*so_far.missing, *user.missing]))
    return replace(so_far, missing=missing, codes=tuple(dict([*user.codes, *so_far.codes]).items()))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        error.cause = f"The formula of column {quoted(name)} {error.cause}"
        error.setting = "formula" if error.remedy == FORMS else "spec"
        raise
