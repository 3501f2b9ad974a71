"""The text around the sections. It is passed over, unless it could be part of an edit."""

import posixpath

from . import lines, wrappers
from .lines import BadLine

# What diff tools write between files.
NEXT_FILE = ("diff -", "Index: ")
_FROM_TOOL = (*NEXT_FILE, "====", "index ")


class Prose:
    def __init__(self, strict: bool) -> None:
        self.closer: str | None = None
        """The line that will close the open code fence or here-document."""
        self.folder = ""
        """Where a wrapper says that the patch's paths start."""
        self.ragged = False
        """Nothing marked the end of the last section, so even a bullet may belong to it."""
        self.awaits_diff = False
        self._strict = strict
        self._cd = ""

    def skip(self, line: str, enveloped: bool, in_mail: bool) -> None:
        if line.startswith(_FROM_TOOL):
            self.ragged = False
            self.awaits_diff |= line.startswith(NEXT_FILE)
        elif enveloped or lines.looks_like_marker(line):
            raise BadLine(f"expected {lines.A_HEADER}")
        elif lines.looks_like_change(line) or (self.ragged and _is_bullet(line)):
            raise BadLine(f"this change is outside any section; expected {lines.A_HEADER}")
        elif self._strict and not (in_mail and line[0].isdigit()):  # git signs with its version
            raise BadLine("expected no text around the patch", "strict")
        elif line.strip() == self.closer:
            self.closer, self.ragged, self._cd = None, False, ""
        else:
            self.awaits_diff = False
            self.closer = wrappers.closer(line) or self.closer
            self._cd = posixpath.join(self._cd, wrappers.folder(line) or "")
            if "<<" in line:  # only the shell command that carries the patch moves it
                self.folder = posixpath.join(self.folder, self._cd)
            if "<<" in line or "cd " not in line:
                self._cd = ""


def _is_bullet(line: str) -> bool:
    return line[0] in "+-" and line.strip() != "---"
