"""Is your distance measure better than the standard ones, on your data?

The public API is the list in __init__.pyi. It loads on first use, so that `--help` answers at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
