"""How `ask` reads a reply: one key on a terminal, and otherwise one line."""

import signal
import sys
from collections.abc import Sequence

import typer

from monograde.cli.output import safe, say
from monograde.errors import MonogradeError

ACTIONS = {
    "r": "range",
    "w": "why",
    "s": "skip",
    "n": "note",
    "b": "bounds",
    "u": "undo",
    "q": "quit",
}


class Keys:
    """The keys for a spec's grades.

    Grades are numbered from 1, unless some are numbers themselves: 2 must never mean another grade
    than "2". Then each goes by its own name. So it does where `numbers` may be typed as answers.
    """

    def __init__(self, grades: Sequence[str], numbers: bool = False) -> None:
        self.numbers = numbers
        by_name = numbers or any(grade.lstrip("+-")[:1].isdigit() for grade in grades)
        self.grades = {grade if by_name else str(n): grade for n, grade in enumerate(grades, 1)}
        self.interactive = sys.stdin.isatty()
        digits = all(key.isdigit() and len(key) == 1 for key in self.grades)
        self.single = self.interactive and digits and not numbers
        # Where names are typed, a grade called "S" keeps its name, and skipping takes another key.
        names = set() if self.single else {grade.casefold() for grade in grades}
        self.actions = {
            f"/{key}" if {key, action} & names else key: action for key, action in ACTIONS.items()
        }
        self._words = set(ACTIONS.values()) - names

    def show(self) -> None:
        grades = (f"[{key}]" if key == g else f"[{key}] {g}" for key, g in self.grades.items())
        numerals = any(any(map(str.isdigit, grade)) for grade in self.grades)
        number = f"   or a number, as {'=' * numerals}0.7" * self.numbers
        say(f"\n  {safe('   '.join(grades))}{number}", "bold")
        actions = "   ".join(f"[{key}] {action}" for key, action in self.actions.items())
        say(f"  {actions}{'' if self.single else '   then Enter'}", "dim")

    def read(self) -> tuple[str, str]:
        """The next reply: ("grade", a grade or range as typed), or (an action, "").

        After an equals sign, it is ("number", the rest).
        """
        reply = self._key() if self.single else self.line("> ")
        if reply is None:
            return "quit", ""
        word = reply.casefold()
        if word in self.actions or word in self._words:
            return self.actions.get(word, word), ""
        if self.numbers and reply.startswith("="):
            return "number", reply[1:]
        return "grade", self.named(reply)

    def named(self, reply: str) -> str:
        """A grade or range with its keys replaced by names: "1..2" is "low..medium"."""
        return "..".join(self.grades.get(end.strip(), end) for end in reply.split(".."))

    def _key(self) -> str | None:
        # Keys pressed before the question was on screen are dropped. Elsewhere than on Windows,
        # `getchar` does that as it sets the terminal up.
        if sys.platform == "win32":
            import msvcrt

            while msvcrt.kbhit():
                msvcrt.getwch()
        while True:
            try:
                key = typer.getchar().rstrip("\r\n").lower()
            except (EOFError, KeyboardInterrupt):
                return None
            if key in self.grades or key in self.actions:
                return key

    def line(self, prompt: str, *, allow_empty: bool = False) -> str | None:
        """A typed line, or None at the end of the input and after Ctrl-C."""
        if self.interactive and sys.platform != "win32":
            signal.siginterrupt(signal.SIGINT, True)  # or Polars' handler makes Ctrl-C await Enter
        while True:
            try:
                text = input(prompt if self.interactive else "").strip()
            except (EOFError, KeyboardInterrupt, OSError):  # the last, if it is not open to reading
                return None
            except UnicodeDecodeError as error:
                raise MonogradeError(f"The input is not {error.encoding} text.") from None
            if text or allow_empty:
                return text
