"""Where in a text each hunk goes, and the edits that follow. Pure."""

from .placer import Placement, place

__all__ = ["Placement", "place"]
