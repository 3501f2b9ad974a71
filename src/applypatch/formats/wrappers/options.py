"""What the options of a command that takes a patch do to that patch."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...values.patch import join
from .words import literal_path

_FOLDER_FLAGS = {"-C", "-d", "--directory", "--root", "--chdir"}
_STRIP_FLAGS = {"-p", "--strip"}
_TRIALS = {"--dry-run", "--check"}
_MEANS_OTHERWISE = {
    *("ssh", "docker", "podman", "kubectl", "wsl", "--via"),
    *("-R", "--reverse", "--include", "--exclude"),
    *_TRIALS,
}
# Switches of patch and git run together, and perhaps a last one with its value: `-NRp1`, `-dsub`.
_CLUSTER = re.compile(r"-([bEflNqRstuv3]*+)(?:([pd]|C(?!\d))(.*))?")
LONGEST_PATH = 4096


class Effect(NamedTuple):
    folder: str
    unfollowed: str | None = None
    """An option with which the patch would do something else than it says."""

    @property
    def is_trial(self) -> bool:
        return self.unfollowed in _TRIALS


def effect_of(words: list[str]) -> Effect:
    """`patch -Np1 -d sub` starts the paths at `sub`; `patch -Rp1` is not followed."""
    folder = ""
    options = [part for word in words for part in _parts(word)]
    for flag, value in pairwise([*options, ""]):
        if flag in _MEANS_OTHERWISE:
            return Effect(folder, flag)
        if flag in _STRIP_FLAGS and value.isdigit() and value not in ("0", "1"):
            return Effect(folder, f"{flag} {value}")
        if flag in _FOLDER_FLAGS:
            if not (path := literal_path(value)) or len(folder) > LONGEST_PATH:
                return Effect(folder, f"{flag} {value}")
            folder = join(folder, path)
    return Effect(folder)


def _parts(word: str) -> Iterator[str]:
    """Each flag and each value of a word, apart."""
    if word.startswith("--"):
        yield from word.split("=", 1)
    elif found := _CLUSTER.fullmatch(word):
        switches, flag, value = found.groups("")
        yield from (f"-{letter}" for letter in switches + flag)
        yield from [value] if value else []
    else:
        yield word
