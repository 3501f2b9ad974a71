"""Planning the reverse of a recorded patch, against the tree as it is now.

choosing  which patch to undo, and how to go on if it cannot be
planning  each file as it was before
finding   the patch's lines, in a file that has been edited since
search    where the lines above an edit and those below say that it is
guards    what refuses a place that was found
"""

from .choosing import pick, with_way_on
from .planning import plan_undo

__all__ = ["pick", "plan_undo", "with_way_on"]
