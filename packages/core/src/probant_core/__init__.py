"""probant as a library: load a plan, run it, read a run, ingest a Playwright report, and render the result.

The public names are the imports in `__init__.pyi`, and docs/library.md describes them. Each is loaded when it is first
used, so that loading a plan does not pay for a browser's imports.
"""

import lazy_loader

from probant_core._version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
