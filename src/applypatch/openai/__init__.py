"""For a loop of your own on the Responses API. It takes the SDK's objects or plain dicts."""

from ..pipeline import Question
from .calls import answer, repair
from .items import is_patch_call
from .stream import LiveCounts
from .tools import takes_grammar, tool_for, tools_for

__all__ = [
    "LiveCounts",
    "Question",
    "answer",
    "is_patch_call",
    "repair",
    "takes_grammar",
    "tool_for",
    "tools_for",
]
