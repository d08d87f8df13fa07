"""Command lines for the user to paste, in the quoting of the user's shell."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

_PLAIN_ON_WINDOWS = re.compile(r"[\w:\\/][\w:\\/.=+-]*|--?[a-z][a-z-]*|\.[\w\\/.-]*")


def command(*words: object) -> str:
    """A command line to suggest. Unless `monograde` is on the PATH, it says where that is."""
    if shutil.which("monograde"):
        program = ["monograde"]
    elif Path(sys.argv[0]).stem == "monograde":
        program = [sys.argv[0]]
    else:
        program = [sys.executable, "-m", "monograde"]
    line = [*program, *map(str, words)]
    if sys.platform != "win32":
        return shlex.join(line)
    if "PROMPT" in os.environ:  # cmd sets it, and PowerShell does not
        return " ".join(map(_for_cmd, line))
    text = " ".join(map(_for_powershell, line))
    return f"& {text}" if text.startswith("'") else text  # or a quoted program is mere text


def _for_cmd(word: str) -> str:
    """Within quotes a quote is doubled, and so are the backslashes just before any quote."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


def _for_powershell(word: str) -> str:
    """Single quotes, typographic ones too, keep `$` as it is."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"
