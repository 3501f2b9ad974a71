"""What is remembered between runs: applied patches, to undo, and refused ones, to resume."""

from .store import LogEntry, Store

__all__ = ["LogEntry", "Store"]
