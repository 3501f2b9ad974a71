"""For the OpenAI Agents SDK: a grammar tool, and an editor for the SDK's built-in tool.

The SDK asks one yes or no for a call, and `review` spends it on the diff. So a path outside the
workspace is open only if `allow` names it.
"""

from ..hosting.extras import needing

with needing("agents"):
    from .tools import Editor, PatchTool, apply_patch_tool

__all__ = ["Editor", "PatchTool", "apply_patch_tool"]
