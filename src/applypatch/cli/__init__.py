"""The command. It starts once for each edit, so it imports only what this run needs."""

from .commands import main

__all__ = ["main"]
