"""One workspace's private folder in the user's state folder."""

import os
import time
import zlib
from contextlib import suppress
from typing import BinaryIO

from ..protocol import Shelved
from . import system

_LONGEST_UNUSED = 30 * 86400  # seconds


class Folder:
    """`name` tells one workspace from another. For the local disk, it is the root."""

    def __init__(self, name: str) -> None:
        raw = os.fsencode(name)
        short = f"{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"
        self.path = os.path.join(system.state_folder(), short)

    def names(self) -> list[str]:
        try:
            return os.listdir(self.path)
        except OSError:
            return []

    def open(self, name: str) -> BinaryIO:
        return open(os.path.join(self.path, name), "rb")

    def stat(self, name: str) -> Shelved:
        info = os.stat(os.path.join(self.path, name))
        return Shelved(info.st_size, info.st_mtime)

    def write(self, name: str, data: bytes) -> None:
        if not os.path.isdir(self.path):
            self._create()
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | system.BINARY
        fd = os.open(os.path.join(self.path, name), flags, 0o600)
        try:
            system.write_all(fd, data)
        finally:
            os.close(fd)

    def remove(self, name: str) -> None:
        with suppress(OSError):
            os.unlink(os.path.join(self.path, name))

    def _create(self) -> None:
        """Make this workspace's folder, and clear away those of workspaces long out of use."""
        parent, oldest = os.path.dirname(self.path), time.time() - _LONGEST_UNUSED
        os.makedirs(parent, 0o700, exist_ok=True)
        for entry in os.scandir(parent):
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False) and entry.stat().st_mtime < oldest:
                    import shutil

                    shutil.rmtree(entry.path)
        os.mkdir(self.path, 0o700)
