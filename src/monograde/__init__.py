"""Grade a few cases; the rest follow."""

import lazy_loader

# Loaded on first use, so that `monograde --help` waits for neither Numba nor scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
