"""The local disk as a workspace."""

from .visit import Local

__all__ = ["Local"]
