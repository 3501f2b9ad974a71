"""A file's text as the placer reads it. A position is the offset at which a line starts."""

from ..values.edits import skip_lines
from ..values.text import BOM


class Source:
    def __init__(self, original: str, path: str = "", literal: bool = False) -> None:
        self.original, self.path, self.literal = original, path, literal
        text = original
        if not literal:
            text = text.removeprefix(BOM)
            if "\r" in text:
                text = text.replace("\r\n", "\n")
        self.is_original = len(text) == len(original)
        self.text = text if text[-1:] in ("\n", "") else text + "\n"
        """Every line ends in LF here, and there is no byte order mark, unless `literal`."""
        self._cursor = (0, 1)  # a position and its line number

    def find(self, block: str, start: int, end: int | None = None) -> int:
        """Where the whole lines of `block` first stand in `text[start:end]`, or -1."""
        if start == 0 and self.text.startswith(block, 0, end):
            return 0
        at = self.text.find("\n" + block, start and start - 1, end)
        return at + 1 if at >= 0 else -1

    def number(self, at: int) -> int:
        """The line number at a position. Quick when asked in file order."""
        known, number = self._cursor
        number += self.text.count("\n", known, at) - self.text.count("\n", at, known)
        self._cursor = at, number
        return number

    def position(self, number: int) -> int | None:
        """Where line `number` starts, or would if it were appended. None beyond that."""
        known, known_number = self._cursor if number >= self._cursor[1] else (0, 1)
        at = skip_lines(self.text, known, max(number - known_number, 0))
        if at < len(self.text) and number >= 1:
            self._cursor = at, number
        return at if self.number(at) == number else None
