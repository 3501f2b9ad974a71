"""Which paths a patch may touch, and reading the ones that it may."""

from .disk import Disk
from .workspace import Workspace

__all__ = ["Disk", "Workspace"]
