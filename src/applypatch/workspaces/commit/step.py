"""One path's part in a commit, and the two files of ours that show how far it got.

.new   the content to come, until it takes its place
.old   the original (empty if there was none), until the commit is cleaned up
"""

from ...values.files import parents
from ..bounds import join
from .actions import (
    Action,
    Check,
    Copy,
    MakeFolder,
    Move,
    Overwrite,
    Replace,
    Sync,
)
from .fingerprints import Fingerprint


class Step:
    __slots__ = ("between", "in_place", "kept", "new", "old", "path", "shelter", "staged")

    def __init__(
        self,
        path: str,
        old: Fingerprint | None,
        new: Fingerprint | None,
        tag: str,
        up: int = 0,
        in_place: bool = False,
        shelter: str | None = None,
    ) -> None:
        self.path, self.old, self.new, self.in_place = path, old, new, in_place
        self.between = parents(path)[:up] if up else []
        """The `up` folders above `path` that the commit makes or removes, from the inside out."""
        self.shelter = shelter or folder_of(self.between[-1] if up else path)
        """Where our files go: as a rule, the nearest folder that is there before and after."""
        beside = join(self.shelter, f".applypatch-{tag}")
        self.staged, self.kept = beside + ".new", beside + ".old"

    def take(self) -> list[Action]:
        """Make the change, once the new content is staged."""
        path, staged, kept = self.path, self.staged, self.kept
        if not self.new:
            return [Move(path, kept)]
        if not self.old:
            return [*self.make_folders(), Move(staged, path)]
        if self.in_place:
            secured: list[Action] = [Copy(path, kept), Check(kept, self.old)]
            overwrite = Overwrite(staged, path, self.old)
            return [*secured, Sync([kept], [self.shelter]), overwrite, Sync([path])]
        if self.old == self.new:  # only the mode differs, so an exchange would leave no trace
            return [Move(path, kept), Move(staged, path)]
        return [Replace(path, staged, kept, self.old)]

    def make_folders(self) -> list[Action]:
        return [MakeFolder(folder) for folder in reversed(self.between)]


def folder_of(path: str) -> str:
    folder = path.rpartition("/")[0]
    return folder if folder and folder[-1] != ":" else folder + "/"
