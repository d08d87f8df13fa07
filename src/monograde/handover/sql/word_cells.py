"""How SQL reads levels, and TRUE and FALSE: by their text, which is tidied and looked up."""

from collections.abc import Iterable
from itertools import permutations
from unicodedata import normalize

from monograde.handover.conditions import COMPARISONS, Condition
from monograde.handover.sql.cells import Cell, any_of
from monograde.handover.sql.literals import Dialect, sql_float, sql_list, sql_name, sql_text
from monograde.handover.vocabulary import (
    DECIMAL,
    DOTTED_I,
    MOMENT,
    NO_BREAK,
    Meaning,
    Unread,
    Vocabulary,
    tidied,
)

# How each dialect writes the characters that are trimmed. SQLite and DuckDB share no way.
_ENDS = {"sqlite": "CHAR(32, 9, 10, 13)", "duckdb": r"E' \t\n\r'", "postgres": r"E' \t\n\r'"}


class WordCell(Cell):
    """The column's collation and the database's locale play no part."""

    def __init__(self, known: Vocabulary, dialect: Dialect) -> None:
        super().__init__(known, dialect)
        swaps = [NO_BREAK]
        if any(" " in word for word in known.words):
            swaps.append(("  ", " "))
        if dialect in (None, "duckdb") and any("i" in key for key in known.keys):
            swaps.append(DOTTED_I)
        self.word = self._tidied(swaps)
        self.forms: dict[Meaning, list[str]] = {}
        for form, meaning in known.words.items():
            words = tidied(form, swaps, " \t\n\r" if dialect else " ")
            self.forms.setdefault(meaning, []).extend(words)
        self.meanings = [meaning for meaning in self.forms if meaning != Unread.BLANK]
        self.forms.setdefault(Unread.BLANK, [])
        self.blank = self._among([known.blank])

        self.unreadable = [f"{self.name} IS NOT NULL AND ({self._has_odd_type()})"]
        if dialect is None:
            self.unreadable.append(self._is_absent())
        if known.values or self.field.holds == "truth":
            self.unreadable.append(self.loses_digits())
        unknown = f"NOT {self._among(self.forms)}"
        marked = f" AND {self._is_marked()}" if self.field.is_open else ""
        self.unreadable.append(unknown + marked)

    def passes(self, test: Condition) -> str:
        return self._among(self._passing(test, True))

    def amount(self) -> str:
        amounts = {m: sql_float(self.field.amount(m), self.dialect) for m in self.meanings}
        return (
            f"CASE {' '.join(f'WHEN {self._among([m])} THEN {a}' for m, a in amounts.items())} END"
        )

    def holds(self, test: Condition) -> str:
        return (
            f"NOT {self._among(self._passing(test, False))}" if test.or_blank else self.passes(test)
        )

    def _passing(self, test: Condition, passing: bool) -> list[Meaning]:
        if test.op in COMPARISONS:
            return [m for m in self.meanings if COMPARISONS[test.op](m, test.value) == passing]
        if test.op == "in" and passing:
            return list(test.levels)
        listed = set(test.levels)
        return [m for m in self.meanings if ((m in listed) == (test.op == "in")) == passing]

    def _among(self, meanings: Iterable[Meaning]) -> str:
        """A number may have spare zeros, as those of a DECIMAL column do."""
        forms = [form for meaning in meanings for form in self.forms[meaning]]
        among = f"{self.word} IN {sql_list(forms, self.dialect)}" if forms else "FALSE"
        if stems := [
            form if "." in form else f"{form}." for form in filter(DECIMAL.fullmatch, forms)
        ]:
            padded = f"RTRIM({self.word}, '0') IN {sql_list(stems, self.dialect)}"
            return f"({among} OR {padded} AND {self.word} NOT LIKE '%.')"
        return among

    def _tidied(self, swaps: Iterable[tuple[str, str]]) -> str:
        collation = '"C"' if self.dialect == "postgres" else '"binary"'
        text = f"COALESCE({self._as_in_the_project()}, '') COLLATE {collation}"
        for old, new in swaps:
            text = f"REPLACE({text}, '{old}', '{new}')"
        return f"TRIM(LOWER({text}){f', {_ENDS[self.dialect]}' if self.dialect else ''})"

    def _as_in_the_project(self) -> str:
        """The cell's text. A moment at midnight is its day, and SQLite's 1 and 0 may be truths."""
        text, cases = self.text, []
        if any(map(MOMENT.match, self.known.keys)):
            kinds = "" if self.dialect == "postgres" else f" OR {self.type} = 'text'"
            moment = f"(LOWER({self.type}) LIKE 'timestamp%'{kinds})"
            cases += [f"{moment} AND {text} LIKE '____-__-___00:00:00' THEN SUBSTR({text}, 1, 10)"]
            if self.dialect == "postgres":
                cases += [f"{moment} THEN REPLACE({text}, 'T', ' ')"]
        if self.known.truths and self.dialect in (None, "sqlite"):
            whole = f"{self.type} = 'integer' AND {text}"
            cases += [f"{whole} = '1' THEN 'true'", f"{whole} = '0' THEN 'false'"]
        return f"CASE WHEN {' WHEN '.join(cases)} ELSE {text} END" if cases else text

    def _is_marked(self) -> str:
        """Whether the cell may be a listed level in another spelling.

        It would have only that level's letters and `characters`, so the first other one tells.
        """
        known, postgres = self.known, self.dialect == "postgres"
        letters = set(" 0.,+").union(*(key + normalize("NFD", key) for key in known.keys))
        letters -= set(known.characters)
        rest = f"LTRIM({self.word}, {sql_text(''.join(sorted(letters)), self.dialect)}) || ' '"
        # Of a letter's two accents, one may be joined to it and the other loose.
        pairs = (pair for key in known.keys for pair in permutations({*normalize("NFD", key)}, 2))
        joined = {normalize("NFC", "".join(pair))[0] for pair in pairs}
        codes = ", ".join(map(str, sorted(map(ord, {*known.characters, *joined} - letters))))
        tests = [f"{'ASCII' if postgres else 'UNICODE'}({rest}) IN ({codes})"]
        if postgres:  # In another encoding, the characters have other numbers.
            tests.append(f"current_setting('server_encoding') <> 'UTF8' AND {self.word} ~ '[^ -~]'")
        # Spare zeros are looked up, so a decimal point is a mark only where it lacks a digit.
        marks = [m for mark in known.marks for m in ([". ", " .", "-."] if mark == "." else [mark])]
        find = "STRPOS" if postgres else "INSTR"
        return any_of(tests + [f"{find}(' ' || {self.word} || ' ', '{m}') > 0" for m in marks])

    def _has_odd_type(self) -> str:
        """Whether the type holds no single value, or its text depends on the session's settings."""
        kind = self.type
        if self.dialect == "postgres":
            return f"{kind} ~ '^(interval|money|bytea)$|with time zone$|]$'"
        if self.dialect == "sqlite":
            return f"{kind} = 'blob'"
        return f"{kind} IN ('blob', 'BLOB', 'INTERVAL') OR {kind} LIKE '%ZONE' OR {kind} LIKE '%]'"

    def _is_absent(self) -> str:
        """SQLite takes a name that no column has for text, whose letter case then matters."""
        header = self.field.header
        other = "".join(c.swapcase() if c.isascii() else c for c in header)
        if other == header:
            return f"{self.text} = {sql_text(header, None)}"
        return f'{self.text} COLLATE "binary" <> CAST({sql_name(other, None)} AS TEXT)'
