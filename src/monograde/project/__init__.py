"""A table, its spec and its answers in one file, and all that is made from them.

Importing `Project` loads no numeric library. Each room loads its modules on first use, so that a
command such as `history` waits for nothing else.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
