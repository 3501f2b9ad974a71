"""Telling what a plan does: as Codex's summary, as a diff and as data. Pure."""

from .result import Result

__all__ = ["Result"]
