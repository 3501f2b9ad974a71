"""Anywhere with a shell, as a workspace. The engine runs here, and short scripts run there.

A patch takes three trips: `survey` learns how its paths resolve, `contents` fetches what the gate
then admits, and `commit` writes. `connection` makes each trip, through a command or a function.
"""

from .workspace import Remote

__all__ = ["Remote"]
