"""A turn on the local disk, under its lock."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from ...planning import Plan
from ...values.errors import refusal
from ...values.files import File, PathKind, file_from, link_to
from ...values.options import WAIT, Options, StrPath
from ...values.text import caseless
from ..bounds import Bounds, join, root_around, top_above
from ..commit import Lock, Transaction
from ..commit.journal import journal_path
from ..gate import Gate
from ..protocol import Receipt, Witness
from ..reading import check_readable
from . import system
from .shelf import Folder


class Local:
    """The folder `root` or, with none, the repository around the current folder."""

    def __init__(self, root: StrPath | None = None) -> None:
        self._root = root

    def visit(self, options: Options, paths: Sequence[str]) -> "_Visit":
        return _Visit(self._root, options)


class _Visit:
    def __init__(self, named: StrPath | None, options: Options) -> None:
        self._options, self._journal = options, ""
        self._folders: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        try:
            base = _real(os.curdir if named is None else named)
        except FileNotFoundError:
            raise refusal("no_workspace", "the current folder no longer exists") from None
        if not os.path.isdir(base):
            raise refusal("no_workspace", f"the root {base} is not a folder")
        home = _real(os.path.expanduser("~"))
        root = root_around(base, home, os.path.lexists) if named is None else base
        self._base = base
        # A link is allowed both as itself and for what it leads to.
        allow = [os.path.abspath(path) for path in options.get("allow", ())]
        allowed = [*map(_real, allow), *map(self.resolve, allow)]
        top, private = top_above(root, os.path.lexists), _real(system.state_folder())
        self.bounds, self.shelf = Bounds(root, base, top, home, allowed, private), Folder(root)
        self._lock = Lock(root, options.get("wait", WAIT))
        self._lock.__enter__()

    def close(self) -> None:
        self._lock.__exit__()

    def recover(self, forget: Callable[[str], None]) -> list[str]:
        """Settle any journal, and find a free name for ours."""
        notes = []
        for n in count():
            self._journal = journal_path(self.bounds.root, n)
            if os.path.lexists(self._journal):
                from ..commit.recovery import recover

                notes.append(recover(self.bounds, Gate(self), self._journal, forget))
            if not os.path.lexists(self._journal):
                break
        return notes

    def read_ahead(self, paths: Sequence[str], admitted: Iterable[str]) -> None:
        pass

    def resolve(self, path: str) -> str:
        folder, name = os.path.split(os.path.join(self._base, path))
        if folder not in self._folders:
            self._folders[folder] = _real(folder)
        folder = self._folders[folder]
        path = join(folder, system.true_name(folder, name))
        if system.IGNORES_CASE and not os.path.lexists(path):
            return self._spellings.setdefault(caseless(path), path)
        return path

    def follow(self, path: str) -> str:
        return _real(path)

    def kind(self, path: str) -> PathKind | None:
        try:
            return "folder" if stat.S_ISDIR(os.lstat(path).st_mode) else "file"
        except OSError:
            return None

    def walk(self, folder: str, enters: Callable[[str], bool]) -> Iterator[str]:
        for top, folders, names in os.walk(folder):
            top = top.replace(os.sep, "/")
            links = [name for name in folders if os.path.islink(join(top, name))]
            folders[:] = sorted(name for name in folders if enters(join(top, name)))
            yield from (join(top, name) for name in sorted(names + links))

    def ignore_file(self, path: str) -> bytes | None:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return file.read()

    def read(self, path: str) -> File | None:
        try:
            info = os.lstat(path)
            if stat.S_ISLNK(info.st_mode):
                return link_to(os.readlink(path))
            check_readable(info.st_mode, info.st_size, os.access(path, os.W_OK), self._options)
            with open(os.open(path, os.O_RDONLY | system.BINARY | system.NO_WAIT), "rb", 0) as file:
                data = file.readall()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise refusal("io_error", f"cannot read the file: {error.strerror}") from None
        return file_from(data, stat.S_IMODE(info.st_mode), path, self._options.get("encoding"))

    def commit(self, plan: Plan, witness: Witness) -> list[str]:
        made = Transaction(self.bounds, plan, self._journal)

        def begun() -> None:
            witness.begun(
                Receipt(made.id, made.digests(), made.made_folders(), made.doomed_folders())
            )

        try:
            return made.commit(begun, witness.written)
        except BaseException:
            if not os.path.lexists(self._journal) and not made.is_done:
                witness.abandoned()
            raise


def _real(path: StrPath) -> str:
    real = os.path.realpath(path)
    if system.IGNORES_CASE:
        drive, *parts = real.split(os.sep)
        real = drive + os.sep
        for part in filter(None, parts):
            real = os.path.join(real, system.true_name(real, part))
    return real.replace(os.sep, "/")
