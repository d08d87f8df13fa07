"""One family of exceptions. A message gives the cause, the place and the remedy."""

from collections.abc import Sequence


class MonogradeError(ValueError):
    """A mistake that the user can mend. The command line shows it and exits with status 2."""


class SpecError(MonogradeError):
    """The spec is malformed, or does not fit the table."""


class TableError(MonogradeError):
    """A table cannot be read or written as asked."""


class AmbiguousFileError(TableError):
    """A file has several readings; one of `choices` for the `[file]` `setting` decides."""

    def __init__(self, message: str, setting: str = "", choices: Sequence[object] = ()) -> None:
        super().__init__(message)
        self.setting = setting
        self.choices = list(choices)


class ProjectError(MonogradeError):
    """A project file cannot be opened or changed as asked."""


class LimitError(MonogradeError):
    """The input, or the work that it needs, lies past a stated limit."""
