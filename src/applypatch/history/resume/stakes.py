"""The files that a kept patch would destroy, with no hunk to notice later work in them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from posixpath import normpath

from ...planning import Tree
from ...values.errors import PatchError
from ...values.files import Digest
from ...values.patch import Operation


def at_stake(operations: Iterable[Operation]) -> Iterator[list[str]]:
    """For each operation, the paths of the files that it would delete or replace.

    After `Move File: a -> b`, it is `a` that `Delete File: b` would destroy.
    """
    origins: dict[str, str] = {}
    for operation in operations:
        path, to = operation.path, operation.to
        is_whole = operation.kind in ("add", "delete")
        paths = list(filter(None, (path, operation.alias, operation.short) if is_whole else (to,)))
        yield paths + [origins.pop(it) for it in map(normpath, paths) if it in origins]
        if to and operation.kind == "move":
            origins[normpath(to)] = origins.pop(normpath(path), path)


def digest_at(tree: Tree, path: str) -> Digest | None:
    """Of a link and its target together, since a patch writes through it."""
    with suppress(PatchError):
        key = tree.locate(path)
        if file := tree.read(key):
            size, crc = file.checksum()
            with suppress(PatchError):
                if file.kind == "link" and (target := tree.read(tree.follow(key))):
                    crc ^= target.checksum()[1]
            return size, crc
    return None
