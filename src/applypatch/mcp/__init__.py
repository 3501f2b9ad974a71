"""A Model Context Protocol server. Its tools are the table in `tools.py`."""

from .server import make_server
from .stdio import serve

__all__ = ["make_server", "serve"]
