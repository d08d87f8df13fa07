"""One family of exceptions. Each keeps its cause, place and remedy apart."""

from collections.abc import Sequence


class MonogradeError(ValueError):
    """A mistake that the user can mend. The command line shows it and exits with status 2.

    As text it reads "place: cause remedy". `setting` says what would mend the mistake: a key of the
    spec, or a method's parameter. Only the remedy may name a command, an option or a key, and only
    if there is a `setting`; a front without those then words a remedy of its own.
    """

    def __init__(self, cause: str, *, place: str = "", remedy: str = "", setting: str = "") -> None:
        super().__init__(cause)
        self.cause, self.place, self.remedy, self.setting = cause, place, remedy, setting

    def __str__(self) -> str:
        placed = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{placed} {self.remedy}".rstrip()


class SpecError(MonogradeError):
    """The spec is malformed, or does not fit the table."""


class TableError(MonogradeError):
    """A table cannot be read or written as asked."""


class AmbiguousFileError(TableError):
    """A file has several readings; one of `choices` for the `[file]` `setting` decides."""

    def __init__(
        self,
        cause: str,
        setting: str = "",
        choices: Sequence[object] = (),
        *,
        place: str = "",
        remedy: str = "",
        labels: Sequence[str] = (),
    ) -> None:
        super().__init__(cause, place=place, remedy=remedy, setting=setting)
        self.choices = list(choices)
        self.labels = list(labels or map(str, choices))  # each choice in words


class ProjectError(MonogradeError):
    """A project file cannot be opened or changed as asked."""


class StaleError(ProjectError):
    """The project changed after the caller looked at it, in a way that matters to the request."""


class LimitError(MonogradeError):
    """The input, or the work that it needs, lies past a stated limit."""


class ContradictionError(MonogradeError):
    """A new rule and the stated `rule` would leave some case no grade."""

    def __init__(self, wording: str, rule: object = None) -> None:
        super().__init__(
            f"This rule contradicts an earlier one: {wording}. A case could meet both.",
            remedy="Add a condition that keeps them apart, or undo the earlier rule.",
        )
        self.rule = rule
