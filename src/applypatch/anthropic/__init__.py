"""Claude's built-in text editor tool, for the SDK's tool runner or a loop of one's own."""

from ..hosting.extras import needing

with needing("anthropic"):
    from .tools import AsyncTextEditor, TextEditor

__all__ = ["AsyncTextEditor", "TextEditor"]
