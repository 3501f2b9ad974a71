"""What the planner reads: files, and a tree of them."""

import posixpath
from collections.abc import Callable, Collection, Iterable
from typing import Literal, NamedTuple, Protocol

from ..values.errors import refusal

Digest = tuple[int, int]  # size and CRC-32: it notices edits, and is no defence against forgery

_CHUNK = 1 << 18


class File(NamedTuple):
    text: str
    """For a link, its target. Encoding it with `codec` gives back every byte."""
    kind: Literal["text", "binary", "link"] = "text"
    codec: str = "utf-8"
    mode: int | None = None
    """Permission bits; None for a new file, which gets the usual ones."""
    executable: bool = False
    origin: str | None = None
    """The file on disk whose owner and extended attributes it keeps."""
    digest: Digest | None = None
    """Of the bytes on disk, until the text is changed."""

    def chunks(self) -> Iterable[bytes]:
        """Its bytes, in pieces where they are many, so that they are never all held twice."""
        text, size = self.text, _CHUNK if self.codec == "utf-8" else len(self.text) + 1
        for start in range(0, len(text), size):
            yield text[start : start + size].encode(self.codec, "surrogateescape")

    def with_text(self, text: str) -> "File":
        return File(text, self.kind, self.codec, self.mode, self.executable, self.origin)


class Tree(Protocol):
    """Files go by keys: one spelling for each, with `/` between folders."""

    codec: str
    """For new files."""

    def locate(self, path: str, literal: bool = False) -> str:
        """The key for a path in a patch, or a refusal if the patch may not touch it."""

    def respell(self, path: str, key: str) -> str:
        """`key` in the letter case of `path`, where the two can differ."""

    def read(self, key: str) -> File | None: ...

    def follow(self, key: str) -> str:
        """The key of the file that a link leads to."""

    def kind(self, key: str) -> Literal["file", "folder"] | None: ...

    def files_in(self, key: str) -> Iterable[str]: ...

    def visible(self) -> Iterable[str]:
        """Paths that may be suggested, as a patch would name them."""


class MemoryTree:
    """A tree that is one callable. With `keys` it also knows its folders and similar paths."""

    codec = "utf-8"

    def __init__(self, read: Callable[[str], str | None], keys: Collection[str] = ()) -> None:
        self._read, self._keys = read, keys
        self._spellings: dict[str, str] | None = None
        self._folders: set[str] | None = None

    def locate(self, path: str, literal: bool = False) -> str:
        if path in self._keys:
            return path
        key = posixpath.normpath(path if literal else path.replace("\\", "/"))
        if key == "." or path.endswith("/"):
            raise refusal("bad_path", "this is not the path of a file")
        if self._spellings is None:
            self._spellings = {posixpath.normpath(name): name for name in self._keys}
        return self._spellings.get(key, key)

    def respell(self, path: str, key: str) -> str:
        return key

    def read(self, key: str) -> File | None:
        text = self._read(key)
        return None if text is None else File(text)

    def follow(self, key: str) -> str:
        return key

    def kind(self, key: str) -> Literal["file", "folder"] | None:
        if self._folders is None:
            self._folders = {folder for name in self._keys for folder in parents(name)}
        if key in self._folders:
            return "folder"
        return None if self._read(key) is None else "file"

    def files_in(self, key: str) -> Iterable[str]:
        return (name for name in self._keys if name.startswith(key + "/"))

    def visible(self) -> Iterable[str]:
        return self._keys


def parents(key: str) -> list[str]:
    """The folders above a key, from the inside out."""
    found = []
    while (key := key.rpartition("/")[0]) and not key.endswith(":"):
        found.append(key)
    return found
