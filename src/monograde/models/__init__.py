"""scikit-learn estimators of grades, and the reconciling of experts' rankings."""

import lazy_loader

# Loaded on first use, so that the plain array modules here can be imported without scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
