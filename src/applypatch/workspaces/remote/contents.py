"""Fetching files. Only paths that the gate has admitted come here."""

from collections.abc import Mapping

from .connection import Connection
from .shell import call, library


def fetch(connection: Connection, sizes: Mapping[str, int]) -> dict[str, bytes | None]:
    """Each file that still has its size, by path. One that cannot be read is None."""
    found: dict[str, bytes | None] = {}
    lines = [library("files"), *(call("fetch", path, size) for path, size in sizes.items())]
    for record in connection.trip(lines, sum(sizes.values())) if sizes else ():
        (path,) = record.fields(1)
        if record.tag == "unreadable":
            found[path] = None
        elif len(data := record.after(1)) == sizes.get(path):
            found[path] = data
    return found
