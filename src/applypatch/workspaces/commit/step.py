"""One path's part in a commit, and the two files beside it that show how far it got.

    .new   the content to come, until it is renamed into place
    .old   the original (empty if there was none), until the commit is cleaned up

`.old` is made after `.new` and removed before it. So a step has been taken exactly when
`.old` is there and `.new` is not, wherever a crash came.
"""

import os
import stat
from contextlib import suppress

from ...values.files import Digest, digest_of
from ..local import system


class Step:
    __slots__ = ("between", "kept", "new", "old", "path", "shelter", "staged")

    def __init__(
        self, path: str, up: int, old: Digest | None, new: Digest | None, tag: str
    ) -> None:
        self.path, self.old, self.new = path, old, new
        self.between: list[str] = []
        """The `up` folders above `path` that the commit makes or removes, from the inside out."""
        self.shelter = os.path.dirname(path)
        for _ in range(up):
            self.between.append(self.shelter)
            self.shelter = os.path.dirname(self.shelter)
        beside = os.path.join(self.shelter, f".applypatch-{tag}")
        self.staged, self.kept = beside + ".new", beside + ".old"

    @property
    def is_taken(self) -> bool:
        return os.path.lexists(self.kept) and not os.path.lexists(self.staged)

    def keep(self) -> None:
        """Secure the original. A deletion needs nothing: its step is the rename to `.old`."""
        if self.old and self.new:
            system.keep_copy(self.path, self.kept)
        elif self.new:
            os.close(os.open(self.kept, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))

    def take(self) -> None:
        if not self.new:
            os.replace(self.path, self.kept)
            return
        if not self.old:
            self._make_folders()
            if os.path.isdir(self.path) and not os.path.islink(self.path):
                for folder, _, _ in os.walk(self.path, topdown=False):
                    os.rmdir(folder)  # the deletions have emptied it
            elif os.path.lexists(self.path):
                raise FileExistsError(0, "another program has just made this file", self.path)
        os.replace(self.staged, self.path)

    def take_back(self) -> None:
        if self.old:
            self._make_folders()
            os.replace(self.kept, self.path)
        elif digest_at(self.path):
            os.unlink(self.path)

    def remove_made_folders(self) -> None:
        if not self.old and os.path.lexists(self.kept):
            remove_empty(self.between)

    def _make_folders(self) -> None:
        for folder in reversed(self.between):
            if not os.path.isdir(folder):
                os.mkdir(folder)


def in_order(steps: list[Step]) -> list[Step]:
    """Deletions come first, since they may make room: a file can become a folder."""
    return sorted(steps, key=lambda step: step.new is not None)


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)


def remove_empty(folders: list[str]) -> None:
    for folder in folders:
        if os.path.isdir(folder) and not os.path.islink(folder) and not os.listdir(folder):
            os.rmdir(folder)


def digest_at(path: str) -> Digest | None:
    """The digest of a file or a link; None if nothing, or a folder, is there."""
    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return digest_of([os.fsencode(os.readlink(path))])
    if not stat.S_ISREG(mode):
        return None if stat.S_ISDIR(mode) else (-1, 0)
    fd = os.open(path, os.O_RDONLY | system.BINARY | system.NO_WAIT)
    try:
        return digest_of(iter(lambda: os.read(fd, 1 << 16), b""))
    finally:
        os.close(fd)
