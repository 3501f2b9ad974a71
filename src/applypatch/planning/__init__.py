"""What a patch would do to a tree, or every reason why it cannot. Pure: it only reads."""

from .draft import Change, Draft, Plan
from .planner import Planner
from .tree import Tree

__all__ = ["Change", "Draft", "Plan", "Planner", "Tree"]
