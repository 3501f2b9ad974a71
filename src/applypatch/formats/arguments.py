"""Live counts for a patch that streams inside the JSON arguments of a function call."""

import json
import re

from ..values.patch import Count
from .streaming import Parser

PATCH_NAMES = ("input", "patch")

_PUNCTUATION = re.compile(r'["{}\[\]:,]')
_WHOLE_CHARACTERS = re.compile(r'(?:[^"\\]++|\\u.{4}|\\[^u])*+', re.DOTALL)
_ESCAPE_SIZE = len(r"\ud83d")


class ArgumentsParser:
    """Has `Parser`'s `feed` and `counts`, for `{"input": "..."}` in pieces of any size.

    Each piece is read once. It only counts: whether the arguments are sound is judged at the end,
    by whoever runs the call.
    """

    def __init__(self) -> None:
        self._parser = Parser()
        self._pending = ""  # an escape whose end is in the next piece
        self._depth = 0
        self._name: list[str] = []  # of the outer object's latest member
        self._in_string = self._in_value = self._in_patch = self._is_over = False

    def feed(self, piece: str) -> None:
        text, self._pending, at = self._pending + piece, "", 0
        while at < len(text) and not self._is_over:
            at = self._string(text, at) if self._in_string else self._structure(text, at)

    def counts(self) -> list[Count]:
        return self._parser.counts()

    def _structure(self, text: str, at: int) -> int:
        if not (found := _PUNCTUATION.search(text, at)):
            return len(text)
        sign = found[0]
        self._depth += (sign in "{[") - (sign in "}]")
        if sign == '"':
            self._in_string = True
            self._in_patch = self._depth == 1 and self._in_value and self._names_the_patch()
        elif self._depth == 1 and sign == ":":
            self._in_value = True
        elif self._depth == 1 and sign == ",":
            self._in_value, self._name = False, []
        return found.end()

    def _names_the_patch(self) -> bool:
        return "".join(self._name) in PATCH_NAMES

    def _string(self, text: str, at: int) -> int:
        found = _WHOLE_CHARACTERS.match(text, at)
        assert found
        end = found.end()
        is_closed = text.startswith('"', end)
        try:
            decoded = json.loads(f'"{found[0]}"', strict=False)
        except ValueError:
            self._is_over = True
            return end
        if not is_closed and "\ud800" <= decoded[-1:] <= "\udbff" and found[0][-1].isascii():
            decoded, end = decoded[:-1], end - _ESCAPE_SIZE  # half of a pair waits for the other
        if self._in_patch:
            self._parser.feed(decoded)
        elif not self._in_value:
            self._name.append(decoded)
        if not is_closed:
            self._pending = text[end:]
            return len(text)
        self._in_string = False
        self._is_over = self._in_patch and bool(self.counts())
        return end + 1
