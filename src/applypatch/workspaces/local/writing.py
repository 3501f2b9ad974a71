"""Carrying out a commit's actions with system calls, but for removals: see `removing`."""

import os
from collections.abc import Mapping
from contextlib import suppress

from ...values.files import File
from ..commit import Changed, Unreplaceable
from ..commit import actions as act
from . import replacing
from .platform import owners, system
from .streams import chunks_at, create, write_all


class Writer:
    def __init__(self, root: str, as_read: Mapping[str, os.stat_result]) -> None:
        self._root, self._as_read = root, as_read

    def carry_out(self, action: act.Action) -> None:
        try:
            self._dispatch(action)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and (gone := _gone(action)):
                raise Changed(gone) from None
            error.filename = error.filename or getattr(action, "path", None)
            raise

    def _dispatch(self, action: act.Action) -> None:
        match action:
            case act.Stage():
                _stage(*action)
            case act.Replace():
                replacing.replace(*action, self._as_read.get(action.path))
            case act.Check():
                replacing.check(*action)
            case act.Begin():
                self._begin(*action)
            case act.Sync():
                system.sync(*action)
            case act.Move():
                replacing.move(*action)
            case act.Restore():
                replacing.restore(*action)
            case act.Withdraw():
                replacing.withdraw(*action)
            case act.Overwrite():
                replacing.overwrite(*action)
            case act.Copy(source, path):
                create(path, 0o600, chunks_at(source))
            case act.MakeFolder(path, mode):
                if os.path.islink(path) or not os.path.isdir(path):
                    os.mkdir(path)
                if mode is not None:
                    owners.give_mode(path, mode)
            case act.RemoveFolder(path):
                with suppress(OSError):
                    os.rmdir(path)

    def _begin(self, path: str, head: bytes, tail: bytes) -> None:
        fd = os.open(path, system.NEW, 0o666)  # a teammate's run may have to recover it
        try:
            inodes = f"{os.stat(self._root).st_ino}, {os.fstat(fd).st_ino}".encode()
            write_all(fd, [head + inodes + tail])
        finally:
            os.close(fd)


def _gone(action: act.Action) -> str | None:
    """The file that an action was to start from, if another program has removed it."""
    match action:
        case act.Move(path) | act.Copy(path) | act.Replace(path) | act.Overwrite(_, path):
            return None if os.path.lexists(path) else path
    return None


def _stage(path: str, file: File, needs_owner: bool) -> None:
    if file.kind == "link":
        os.symlink(file.text, path)
        if file.owner:
            owners.give_link(path, file.owner)
        return
    if file.mode is None:
        create(path, 0o777 if file.executable else 0o666, file.chunks())
        return
    fd = os.open(path, system.NEW, 0o600)
    try:
        write_all(fd, file.chunks())
        if not owners.give(fd, path, file.mode, file.owner) and needs_owner:
            raise Unreplaceable(0, "the file's owner, mode or attributes cannot be set", path)
    finally:
        os.close(fd)
