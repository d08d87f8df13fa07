"""Arrays in, arrays out: dominance, counting, sampling, relabelling and metrics."""

import lazy_loader

# Loaded on first use, so that only the kernels that are needed are imported.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
