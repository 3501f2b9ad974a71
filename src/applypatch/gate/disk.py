"""The workspace as the planner's tree. Every path passes the gate before it is read."""

import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

from .. import system
from ..planning import File
from ..planning.tree import Digest
from ..values.errors import PatchError, refusal
from ..values.text import codec_of
from .workspace import Workspace, is_protected

LARGEST_FILE = 256 << 20

_MOST_SUGGESTED_FROM = 50_000
_NOT_SOURCE = ("node_modules", "__pycache__", ".venv", "venv", ".tox")


class Disk:
    def __init__(
        self, workspace: Workspace, encoding: str | None = None, max_bytes: int | None = None
    ) -> None:
        self.workspace = workspace
        self.codec, self._max_bytes = encoding or "utf-8", max_bytes or LARGEST_FILE
        self._visible: list[str] | None = None

    def locate(self, path: str, literal: bool = False) -> str:
        base = self.workspace.base
        try:
            if b"\0" in os.fsencode(path) or len(path) > 4096:
                raise ValueError
        except ValueError:
            raise refusal("bad_path", "no file can have this path") from None
        odd = "\\" in path or path.startswith("~")
        if odd and not literal and not os.path.lexists(os.path.join(base, path)):
            path = path.replace("\\", "/")
            path = os.path.expanduser(path) if path.startswith("~/") else path
        if os.path.basename(path) in ("", ".", ".."):
            raise refusal("bad_path", "this is not the path of a file")
        if path[1:3] == ":/" and not os.path.isabs(path):
            raise refusal("bad_path", "this is a Windows path; give one relative to the workspace")
        return self.workspace.admit(os.path.join(base, path))

    def respell(self, path: str, key: str) -> str:
        folder, slash, name = key.rpartition("/")
        spelt = path.replace("\\", "/").rpartition("/")[2]
        return folder + slash + spelt if system.caseless(spelt) == system.caseless(name) else key

    def read(self, key: str) -> File | None:
        path = self.workspace.path(key)
        try:
            return self._read(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise refusal("io_error", f"cannot read the file: {error.strerror}") from None

    def follow(self, key: str) -> str:
        return self.workspace.admit(os.path.realpath(self.workspace.path(key)))

    def kind(self, key: str) -> Literal["file", "folder"] | None:
        try:
            mode = os.lstat(self.workspace.path(key)).st_mode
        except OSError:
            return None
        return "folder" if stat.S_ISDIR(mode) else "file"

    def files_in(self, key: str) -> Iterator[str]:
        for folder, folders, names in os.walk(self.workspace.path(key)):
            links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
            yield from (self.workspace.key(os.path.join(folder, name)) for name in names + links)

    def visible(self) -> list[str]:
        if self._visible is None:
            self._visible = list(islice(self._walk(), _MOST_SUGGESTED_FROM))
        return self._visible

    def _walk(self) -> Iterator[str]:
        workspace = self.workspace

        def shown(folder: str, name: str, is_folder: bool) -> bool:
            try:
                path = os.path.join(folder, name)
                return not (is_protected(name) or workspace.hides(path, is_folder))
            except PatchError:
                return False

        for folder, folders, names in os.walk(workspace.root):
            folders[:] = sorted(
                n for n in folders if n not in _NOT_SOURCE and shown(folder, n, True)
            )
            above = os.path.relpath(folder, workspace.base).replace(os.sep, "/") + "/"
            yield from (
                above.removeprefix("./") + n for n in sorted(names) if shown(folder, n, False)
            )

    def _read(self, path: str) -> File:
        info = os.lstat(path)
        if stat.S_ISLNK(info.st_mode):
            target = os.readlink(path)
            return File(target, "link", digest=digest_of([os.fsencode(target)]))
        if not stat.S_ISREG(info.st_mode):
            what = "a folder" if stat.S_ISDIR(info.st_mode) else "not a regular file"
            raise refusal("not_a_file", f"this is {what}")
        if not (info.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise refusal("read_only", "the file is read-only")
        if info.st_size > self._max_bytes:
            message = f"the file is over the limit of {self._max_bytes} bytes (--max-bytes)"
            raise refusal("too_large", message)
        with open(os.open(path, os.O_RDONLY | system.BINARY | system.NO_WAIT), "rb", 0) as file:
            data = file.readall()
        codec, mode = codec_of(data, self.codec), stat.S_IMODE(info.st_mode)
        facts = mode, bool(mode & 0o100), path, digest_of([data])
        text = _decoded(data, codec)
        if text is None:
            return File(data.decode("latin-1"), "binary", "latin-1", *facts)
        return File(text, "text", codec, *facts)


def digest_of(chunks: Iterable[bytes]) -> Digest:
    size = crc = 0
    for chunk in chunks:
        size, crc = size + len(chunk), zlib.crc32(chunk, crc)
    return size, crc


def _decoded(data: bytes, codec: str) -> str | None:
    """The text, or None if the bytes are not text that would be written back the same."""
    try:
        text = data.decode(codec, "surrogateescape")
        if codec != "utf-8" and text.encode(codec, "surrogateescape") != data:
            return None
    except UnicodeError:
        return None
    return None if text.find("\0", 0, 8000) >= 0 else text
