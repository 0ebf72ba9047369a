"""The mixture table, and the one parser that every mixture-aware class reads X through."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
