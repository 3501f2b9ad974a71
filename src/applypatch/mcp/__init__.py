"""A Model Context Protocol server. Its tools are the table in `tools.py`."""

from ..hosting.extras import needing

with needing("mcp"):
    from .server import make_server
    from .stdio import serve

__all__ = ["make_server", "serve"]
