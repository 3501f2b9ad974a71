"""New ids, and the ids of results that are in no log.

`undo` with no id takes back the latest patch. So a result always has one, and passing it on never
undoes another patch.
"""

import os


class _Unlogged(str):
    def __bool__(self) -> bool:
        """`if result.id:` asks whether there is anything to undo."""
        return False


NOTHING: str = _Unlogged("none")
"""Of a dry run, or a patch that changed no file. Undoing it does nothing."""

UNRECORDED: str = _Unlogged("unrecorded")
"""Of a patch that was written without history. Undoing it is refused."""


def new_id() -> str:
    """For a commit, or for a refused patch that is kept."""
    return os.urandom(4).hex()
