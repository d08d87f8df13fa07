"""The spec, reading and writing files, and turning values into ranks."""

import lazy_loader

# Loaded on first use, so that reading a spec waits for no numeric library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
