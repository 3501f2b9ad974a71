"""The rules that refuse a path, in every workspace."""

from posixpath import normpath

from ..values.errors import refusal
from ..values.remedies import Remedy
from ..values.text import caseless
from .bounds import IGNORE_FILES, REPOSITORIES, as_folder, is_within, join
from .ignore import Ignores
from .protocol import Visit

JOURNAL = ".applypatch-journal"
_PROTECTED = {*REPOSITORIES, *IGNORE_FILES, ".ssh", ".aws", ".gnupg", "git~1"}


class Gate:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._bounds = visit, visit.bounds
        self._top = as_folder(self._bounds.top)
        self._ignores = Ignores(self._top, visit.ignore_file)

    def admit(self, path: str, is_folder: bool = False) -> str:
        """The key for a path, or a refusal that names the rule against it."""
        bounds = self._bounds
        real, written = self._visit.resolve(path), join(bounds.base, path)
        self.check(real, is_folder)
        if written != real and bounds.holds(written := normpath(written)):
            self.check(written)  # a link must not lead out of a hidden folder either
        key = bounds.key(real)
        if key == real and not any(is_within(real, top) for top in bounds.allowed):
            message = f"this is outside the workspace, {bounds.root}"
            raise refusal("outside_workspace", message, path=real, remedy=Remedy("allow"))
        return key

    def check(self, path: str, is_folder: bool = False) -> None:
        """Refuse a resolved path that is protected or hidden."""
        for part in path.split("/"):
            if is_protected(part):
                raise refusal("protected", f"{part} is protected, and no patch may change it")
        if self._bounds.private and is_within(path, self._bounds.private):
            raise refusal("protected", "the undo history is protected")
        if rule := self.hides(path, is_folder):
            raise refusal("ignored", f"this path is hidden by {rule}")

    def hides(self, path: str, is_folder: bool = False) -> str | None:
        """The ignore file that hides `path`, if any does."""
        if not path.startswith(self._top):
            return None
        return self._ignores.rule(path[len(self._top) :], is_folder)


def is_protected(name: str) -> bool:
    if name[:1] != "." and name.isascii() and "~" not in name:
        return False
    # Windows reads `.git.`, `.git ` and `.git::$INDEX_ALLOCATION` as `.git`.
    name = caseless(name).partition(":")[0].rstrip(". ")
    return name in _PROTECTED or name.startswith(JOURNAL)
