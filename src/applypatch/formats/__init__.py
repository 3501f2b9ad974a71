"""Text to values. Pure: no file is read here."""

from .parser import Parser, parse

__all__ = ["Parser", "parse"]
