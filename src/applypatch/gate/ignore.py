"""Ignore files, read as git reads `.gitignore`: each speaks for its own folder and those below."""

import os
from typing import TYPE_CHECKING

from .. import system
from ..values.errors import refusal
from ..values.text import BOM, codec_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILES = (".rooignore", ".applypatchignore")


class Ignores:
    def __init__(self, root: str) -> None:
        self._root = root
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
            found = spec.check_file(_comparable(key[len(top) :]))
            if found.include is not None:
                verdicts[name] = f"{top}{name}" if found.include else None
        return next(filter(None, verdicts.values()), None)

    def _in_force(self, folder: str) -> list[tuple[str, str, "GitIgnoreSpec"]]:
        if folder not in self._specs:
            above = self._in_force(folder[: folder.rfind("/", 0, -1) + 1]) if folder else []
            paths = {name: os.path.join(self._root, folder, name) for name in IGNORE_FILES}
            here = [(folder, name, _load(p)) for name, p in paths.items() if os.path.isfile(p)]
            self._specs[folder] = above + here
        return self._specs[folder]


def _load(path: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        with open(path, "rb") as file:
            data = file.read()
        text = data.decode(codec_of(data), "surrogateescape").removeprefix(BOM)
        return GitIgnoreSpec.from_lines(_comparable(text).splitlines(), backend="simple")
    except (OSError, ValueError) as error:  # with its rules unknown, nothing is safe to touch
        raise refusal("ignored", f"{os.path.basename(path)} cannot be read: {error}") from None


def _comparable(text: str) -> str:
    return system.caseless(text) if system.IGNORES_CASE else text
