"""Ignore files, read as git reads `.gitignore`: each speaks for its own folder and those below."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..values.errors import refusal
from ..values.text import BOM, caseless, codec_of
from .bounds import IGNORE_FILES

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Ignores:
    """`top` ends in a slash, and `read` gives the bytes of the ignore file at a path, or None."""

    def __init__(self, top: str, read: Callable[[str], bytes | None]) -> None:
        self._top, self._read = top, read
        self._specs: dict[str, list[tuple[str, str, GitIgnoreSpec]]] = {}
        self._hidden_folders: dict[str, str | None] = {"": None}

    def rule(self, key: str, is_folder: bool = False) -> str | None:
        """What hides `key`. Nothing inside a hidden folder can be shown again."""
        *folders, _ = key.split("/")
        folder = ""
        for name in folders:
            inner = f"{folder}{name}/"
            if inner not in self._hidden_folders:
                self._hidden_folders[inner] = self._match(folder, inner)
            if rule := self._hidden_folders[inner]:
                return rule
            folder = inner
        return self._match(folder, key + "/" if is_folder else key)

    def _match(self, folder: str, key: str) -> str | None:
        # The deepest file of each name decides; one name cannot show what the other hides.
        verdicts: dict[str, str | None] = {}
        for top, name, spec in self._in_force(folder):
            found = spec.check_file(caseless(key[len(top) :]))
            if found.include is not None:
                verdicts[name] = f"{top}{name}" if found.include else None
        return next(filter(None, verdicts.values()), None)

    def _in_force(self, folder: str) -> list[tuple[str, str, "GitIgnoreSpec"]]:
        if folder not in self._specs:
            above = self._in_force(folder[: folder.rfind("/", 0, -1) + 1]) if folder else []
            here = [(folder, n, spec) for n in IGNORE_FILES if (spec := self._load(folder + n))]
            self._specs[folder] = above + here
        return self._specs[folder]

    def _load(self, key: str) -> "GitIgnoreSpec | None":
        try:
            if (data := self._read(self._top + key)) is None:
                return None
            from pathspec import GitIgnoreSpec

            text = data.decode(codec_of(data), "surrogateescape").removeprefix(BOM)
            return GitIgnoreSpec.from_lines(caseless(text).splitlines(), backend="simple")
        except (OSError, ValueError) as error:  # with its rules unknown, nothing is safe to touch
            raise refusal("ignored", f"{key} cannot be read: {error}") from None
