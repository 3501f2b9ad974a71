"""What a commit or a recovery asks of a disk. Each action is a value, and every path is absolute.

A disk carries out a list of them in order, and stops at the first that fails.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

from ...values.files import File
from .fingerprints import Fingerprint


class Begin(NamedTuple):
    """Create the journal: `head`, the inode numbers of the root and of this file, and `tail`.

    The numbers are written as `12, 345`.
    """

    path: str
    head: bytes
    tail: bytes


class Stage(NamedTuple):
    """Create a file or a link, with its mode and owner. With no mode, it gets the usual one.

    A file that does not get its owner never gets a setuid or setgid bit.
    """

    path: str
    file: File
    needs_owner: bool = False
    """Whether an owner that cannot be given stops the commit, as `Unreplaceable`."""


class Move(NamedTuple):
    """Rename `source` to `path`. If something is there already, that is `Changed`."""

    source: str
    path: str


class Replace(NamedTuple):
    """Put `staged` at `path`, and whatever was there at `kept`. `path` should hold `expected`.

    Recovery follows any of three ways: rename `staged` to `kept` and exchange that with `path`;
    two `Move`s; or link `path` to `kept` and rename `staged` over it.
    """

    path: str
    staged: str
    kept: str
    expected: Fingerprint


class Restore(NamedTuple):
    """Undo a `Replace`: put `kept` at `path`, which must hold `expected`. `staged` is free."""

    path: str
    staged: str
    kept: str
    expected: Fingerprint


class Withdraw(NamedTuple):
    """Move `path` to `staged`. Unless it holds `expected` there, it goes back, as `Changed`."""

    path: str
    staged: str
    expected: Fingerprint


class Copy(NamedTuple):
    """Create `path`, for the user alone, with the bytes of `source`."""

    source: str
    path: str


class Overwrite(NamedTuple):
    """Write the bytes of `source` into the file at `path`, which must hold `expected`."""

    source: str
    path: str
    expected: Fingerprint


class Check(NamedTuple):
    """It is `Changed` unless `path` holds `expected`, and has this mode if one is given."""

    path: str
    expected: Fingerprint
    mode: int | None = None


class Remove(NamedTuple):
    """Remove a file, if it is there."""

    path: str


class MakeFolder(NamedTuple):
    """Make a folder unless one is there, and give it any `mode`. A link there is a failure."""

    path: str
    mode: int | None = None


class RemoveFolder(NamedTuple):
    """Remove a folder if it is empty and free. This never fails."""

    path: str


class Sync(NamedTuple):
    """Make the bytes of `files`, and the names in such `folders` as exist, outlast a power cut."""

    files: Collection[str] = ()
    folders: Collection[str] = ()


class Tell(NamedTuple):
    """Hand this to the listener. A far disk may do so once the whole list has run."""

    event: Literal["begun", "written", "checked", "done"]
    key: str = ""


Action = (
    Begin
    | Stage
    | Move
    | Replace
    | Restore
    | Withdraw
    | Copy
    | Overwrite
    | Check
    | Remove
    | MakeFolder
    | RemoveFolder
    | Sync
    | Tell
)
