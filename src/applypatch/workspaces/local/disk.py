"""What is on the local disk, as a commit and a recovery ask it."""

import os
import stat
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from ...values.files import File, file_from, link_to
from ...values.options import Options
from ..commit import Identity
from ..commit.actions import Action, Remove, Tell
from ..commit.step import folder_of
from ..reading import check_readable
from .platform import owners, system
from .removing import remove_all
from .replacing import METHOD, fingerprint_at
from .signals import HeldSignals
from .streams import bytes_at
from .writing import Writer

_LARGEST_CONTENTS = 1 << 30


class LocalDisk:
    method = METHOD

    def __init__(self, root: str) -> None:
        self._root = root
        self._as_read: dict[str, os.stat_result] = {}
        self._is_open: dict[str, bool] = {}
        self.signals: HeldSignals | None = None
        """While a commit holds them."""

    def read(self, path: str, options: Options) -> File:
        info = self._as_read[path] = os.lstat(path)
        if stat.S_ISLNK(info.st_mode):
            return link_to(os.readlink(path), owners.owner_of(path, info))
        check_readable(info.st_mode, info.st_size, os.access(path, os.W_OK), options)
        data = bytes_at(path, info.st_size)
        mode, owner = stat.S_IMODE(info.st_mode), owners.owner_of(path, info)
        return file_from(data, mode, owner, options.get("encoding"))

    def run(self, actions: Sequence[Action], listen: Callable[[Tell], None]) -> None:
        writer = Writer(self._root, self._as_read)
        for ending, batch in groupby(actions, _removed_ending):
            if ending is not None:
                remove_all([action.path for action in batch if isinstance(action, Remove)])
                continue
            for action in batch:
                if isinstance(action, Tell):
                    if action.event == "checked" and self.signals:
                        self.signals.refuse_if_any()
                    listen(action)
                else:
                    writer.carry_out(action)

    def folder_mode(self, path: str) -> int | None:
        try:
            mode = os.lstat(path).st_mode
        except OSError:
            return None
        return stat.S_IMODE(mode) if stat.S_ISDIR(mode) else None

    def folders_in(self, path: str) -> Mapping[str, int]:
        folders = (top.replace(os.sep, "/") for top, _, _ in os.walk(path))
        return {folder: stat.S_IMODE(os.lstat(folder).st_mode) for folder in folders}

    def can_replace(self, path: str) -> bool:
        if (folder := folder_of(path)) not in self._is_open:
            self._is_open[folder] = system.may_write_in(folder)
        info = self._as_read.get(path)
        return self._is_open[folder] and (info is None or owners.is_mine(info))

    def observe(self, paths: Sequence[str]) -> Mapping[str, str | None]:
        return {path: fingerprint_at(path) for path in dict.fromkeys(paths)}

    def contents(self, path: str) -> bytes | None:
        if os.path.islink(path):
            return os.fsencode(os.readlink(path))
        if not os.path.isfile(path) or (size := os.path.getsize(path)) > _LARGEST_CONTENTS:
            return None
        return bytes_at(path, size)

    def identify(self, journal: str) -> Identity:
        info = os.lstat(journal)
        return Identity((os.stat(self._root).st_ino, info.st_ino), info.st_ctime)


def _removed_ending(action: Action) -> str | None:
    """A run of files of one kind, such as `.old`, may be removed in any order."""
    return action.path.rpartition(".")[2] if isinstance(action, Remove) else None
