"""Ask the few questions that teach most, and work out what follows from the answers."""

import lazy_loader

# Loaded on first use, so that reading a log waits for no numeric library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
