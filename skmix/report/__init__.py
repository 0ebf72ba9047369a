"""The validation report, and its verdict in plain words."""

import lazy_loader

# The names are listed in __init__.pyi, so that the verdict loads without matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
