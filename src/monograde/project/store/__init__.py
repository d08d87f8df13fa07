"""The project file: one SQLite database, to which rows are only ever added.

docs/project-file.md describes the format.
"""

from monograde.project.store.contents import Settings, Store
from monograde.project.store.files import already_there, create, is_project, roll_back, transaction

__all__ = ["Settings", "Store", "already_there", "create", "is_project", "roll_back", "transaction"]
