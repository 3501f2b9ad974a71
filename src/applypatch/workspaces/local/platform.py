"""The calls that differ between systems. Each module here offers the same names."""

import sys

if sys.platform == "win32":
    from . import windows as system
    from . import windows_owners as owners
else:
    from . import posix as system
    from . import posix_owners as owners

__all__ = ["owners", "system"]
