"""Live counts for a patch or string edits that stream as the JSON arguments of a function call."""

from ..values.patch import Count
from .streaming import Parser
from .strings.tally import EditsTally
from .wrappers.json_stream import JsonStream

PATCH_NAMES = ("input", "patch")


class ArgumentsParser:
    """Has `Parser`'s `feed` and `counts`, for `{"input": "..."}` or edits, in pieces of any size.

    Each piece is read once. It only counts: whether the arguments are sound is judged at the end,
    by whoever runs the call.
    """

    def __init__(self) -> None:
        self._stream, self._parser, self._edits = JsonStream(), Parser(), EditsTally()
        self._is_over = False

    def feed(self, piece: str) -> None:
        for part in self._stream.feed(piece):
            if not (part and part.depth == 1 and part.key in PATCH_NAMES):
                self._edits.take(part)
            elif not self._is_over:
                self._parser.feed(part.text)
                self._is_over = part.is_end and bool(self.counts())

    def counts(self) -> list[Count]:
        return self._parser.counts() or self._edits.counts()
