"""Predict properties of chemical mixtures, and say how far to trust each prediction."""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi and imported on first use, so that the command line
# starts without scikit-learn or RDKit.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
