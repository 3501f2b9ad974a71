"""Where in a text each hunk goes, and the edits that follow. Pure."""

from .placeholders import placeholder_miss
from .placer import Placement, place, place_each
from .readings import Miss

__all__ = ["Miss", "Placement", "place", "place_each", "placeholder_miss"]
