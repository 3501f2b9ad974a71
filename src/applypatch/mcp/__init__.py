"""A Model Context Protocol server with two tools, `apply_patch` and `undo_patch`."""

from .server import make_server, serve

__all__ = ["make_server", "serve"]
