"""The project file: one SQLite database, to which rows are only ever added.

docs/project-file.md describes the format.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
