"""Running counts for a display. They only count marks: nothing is applied on their word."""

from ..values.patch import Count
from ..values.text import BOM
from . import markers
from .sections import HEADERS


class Tally:
    def __init__(self) -> None:
        self._unfinished: list[str] = []
        self._done: list[Count] = []
        self._path: str | None = None
        self._added = self._removed = 0
        self._previous = ""

    def feed(self, text: str) -> None:
        self._unfinished.append(text)
        if "\n" in text:
            *lines, rest = "".join(self._unfinished).split("\n")
            self._unfinished = [rest]
            for line in lines:
                self._read(line.lstrip(BOM))

    def counts(self) -> list[Count]:
        current = [] if self._path is None else [Count(self._path, self._added, self._removed)]
        return self._done + current

    def _read(self, line: str) -> None:
        previous, self._previous = self._previous, line
        if line.startswith("+++ ") and previous.startswith("--- "):
            self._diff_header(previous, line)
        elif line.startswith("+"):
            self._added += 1
        elif line.startswith("-"):
            self._removed += 1
        elif line.startswith("***") and (found := markers.marker(line)):
            name, value = found
            if name in HEADERS:
                self._start(value.rpartition(" -> ")[2] if name == markers.MOVE else value)
            elif name == markers.MOVE_TO and self._path:
                self._path = value
            elif name == markers.END:
                self._start(None)

    def _diff_header(self, minus: str, plus: str) -> None:
        from .diffs.names import shown_name

        self._removed -= 1
        if self._path is None or self._added or self._removed:  # or it is the body of a header
            self._start(shown_name(minus, plus))

    def _start(self, path: str | None) -> None:
        if self._path is not None:
            self._done.append(Count(self._path, self._added, self._removed))
        self._path, self._added, self._removed = path, 0, 0
