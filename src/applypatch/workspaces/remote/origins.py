"""What a new file can take from the far file that it comes of: attributes, and unchanged bytes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...planning import Change, Plan
from ...values.edits import Edit, splice
from ...values.files import File
from ..bounds import Bounds

_SHORTEST_RANGE = 512  # bytes; each range costs two processes
_MOST_RANGES = 64
_STEPS = 2000  # bytes of script for one file's steps


class Origin(NamedTuple):
    path: str
    mode: int | None
    lends_attributes: bool
    """Whether they can be copied to the new file."""
    is_just_moved: bool
    """Whether only its name changes, so that a hard link to it could keep them instead."""
    pieces: Sequence[bytes | range]
    """The new content, with ranges of this file's bytes in it. Empty if it is sent whole."""


def origins_in(plan: Plan, bounds: Bounds, room: int, copies_attributes: bool) -> dict[str, Origin]:
    """By the path of each new file. Files are sent whole if the script then fits in `room`."""
    is_tight = sum(_cost(change.after) for change in plan.changes if change.after) > room
    gone = {key for key, file in plan.writes().items() if file is None}
    return {
        bounds.path(change.path): Origin(
            bounds.path(change.old_path or change.path),
            change.before.mode,
            copies_attributes,
            change.kind == "move" and change.old_path in gone and _is_same(change),
            _pieces(change) if is_tight else (),
        )
        for change in plan.changes
        if change.before and change.before.kind != "link"
    }


def _is_same(change: Change) -> bool:
    old, new = (file and file._replace(digest=None) for file in (change.before, change.after))
    return old == new


def _cost(file: File) -> int:
    """Roughly what it adds to a script, where a byte that is not ASCII takes four."""
    size = sum(map(len, file.chunks()))
    return _STEPS + size + 4 * (size - len(file.text))


def _pieces(change: Change) -> list[bytes | range]:
    old, new = change.before, change.after
    # In these codecs, the bytes of a text are those of its parts.
    if not (old and new and old.codec == new.codec in ("utf-8", "latin-1")):
        return []
    if splice(old.text, change.edits) != new.text:
        return []
    return [piece for piece in _spliced(old, change.edits) if piece]


def _spliced(old: File, edits: Sequence[Edit]) -> Iterator[bytes | range]:
    def encoded(text: str) -> bytes:
        return text.encode(old.codec, "surrogateescape")

    shortest, at, offset = max(_SHORTEST_RANGE, len(old.text) // _MOST_RANGES), 0, 0
    sent = bytearray()
    for start, end, text in (*edits, Edit(len(old.text), len(old.text), "")):
        if len(kept := encoded(old.text[at:start])) < shortest:
            sent += kept
        else:
            yield from (bytes(sent), range(offset, offset + len(kept)))
            sent.clear()
        sent += encoded(text)
        at, offset = end, offset + len(kept) + len(encoded(old.text[start:end]))
    yield bytes(sent)
