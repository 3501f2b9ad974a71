"""The workspace's bounds, and the rules that refuse a path."""

import os
from collections.abc import Iterable

from .. import system
from ..values.errors import refusal
from ..values.options import StrPath
from .ignore import IGNORE_FILES, Ignores

JOURNAL = ".applypatch-journal"
_REPOSITORY = (".git", ".hg", ".svn", ".jj", ".sl", ".bzr")
_PROTECTED = {*_REPOSITORY, *IGNORE_FILES, ".ssh", ".aws", ".gnupg", "git~1"}


class Workspace:
    """`root` bounds what may be touched, and `base` is where relative paths start."""

    def __init__(self, root: StrPath | None = None, allow: Iterable[StrPath] = ()) -> None:
        try:
            self.base = _real(os.curdir if root is None else root)
        except FileNotFoundError:
            raise refusal("no_workspace", "the current folder no longer exists") from None
        if not os.path.isdir(self.base):
            raise refusal("no_workspace", f"the root {self.base} is not a folder")
        self.root = _enclosing(self.base) if root is None else self.base
        self._prefix = os.path.join(self.root, "")
        # A link is allowed both as itself and for what it leads to.
        named = [os.path.abspath(path) for path in allow]
        self._folders: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._allowed = [*map(_real, named), *map(self.resolve, named)]
        self._ignores = Ignores(self.root)
        self._state: str | None = None

    def path(self, key: str) -> str:
        return os.path.join(self.root, key.replace("/", os.sep))

    def key(self, path: str) -> str:
        """Relative to the root for a path inside it; otherwise absolute."""
        return path.removeprefix(self._prefix).replace(os.sep, "/")

    def holds(self, path: str) -> bool:
        return path.startswith(self._prefix)

    def resolve(self, path: str) -> str:
        """`path` with the links among its folders resolved. A link at its end stays."""
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = _real(folder)
        folder = self._folders[folder]
        path = os.path.join(folder, system.true_name(folder, name))
        if system.IGNORES_CASE and not os.path.lexists(path):
            return self._spellings.setdefault(system.caseless(path), path)
        return path

    def admit(self, path: str) -> str:
        """The key for an absolute path, or a refusal that names the rule against it."""
        real, written = self.resolve(path), os.path.normpath(path)
        self.check(real)
        if written != real and self.holds(written):
            self.check(written)
        if not (self.holds(real) or any(_is_within(real, top) for top in self._allowed)):
            message = f"this is outside the workspace, {self.root}; it needs --allow or approval"
            raise refusal("outside_workspace", message, path=real)
        return self.key(real)

    def check(self, path: str) -> None:
        """Refuse a protected or hidden path."""
        for part in path.split(os.sep):
            if is_protected(part):
                raise refusal("protected", f"{part} is protected, and no patch may change it")
        if "applypatch" in path:
            self._state = self._state or os.path.realpath(system.state_folder())
            if _is_within(path, self._state):
                raise refusal("protected", "the undo history is protected")
        if rule := self.hides(path):
            raise refusal("ignored", f"this path is hidden by {rule}")

    def hides(self, path: str, is_folder: bool = False) -> str | None:
        """The ignore file that hides `path`, if any does."""
        return self._ignores.rule(self.key(path), is_folder) if self.holds(path) else None


def is_protected(name: str) -> bool:
    if name[:1] != "." and name.isascii() and "~" not in name:
        return False
    # Windows reads `.git.`, `.git ` and `.git::$INDEX_ALLOCATION` as `.git`.
    name = system.caseless(name).partition(":")[0].rstrip(". ")
    return name in _PROTECTED or name.startswith(JOURNAL)


def _real(path: StrPath) -> str:
    real = os.path.realpath(path)
    if system.IGNORES_CASE:
        drive, *parts = real.split(os.sep)
        real = drive + os.sep
        for part in filter(None, parts):
            real = os.path.join(real, system.true_name(real, part))
    return real


def _enclosing(start: str) -> str:
    """The repository around `start`, or else `start`; never the home folder or one above it."""
    home = _real(os.path.expanduser("~"))
    if _is_within(home, start):
        message = f"{start} holds the home folder, so it is a workspace only if named with --root"
        raise refusal("no_workspace", message)
    folder = start
    while not _is_within(home, folder):
        if any(os.path.lexists(os.path.join(folder, name)) for name in _REPOSITORY):
            return folder
        if folder == (folder := os.path.dirname(folder)):
            break
    return start


def _is_within(path: str, top: str) -> bool:
    return path == top or path.startswith(os.path.join(top, ""))
