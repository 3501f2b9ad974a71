"""Carrying edits from the placer's LF view back to the file, with the file's own line endings."""

from ..values.edits import Edit, line_start, skip_lines
from ..values.text import BOM, lines_of
from .source import Source


def to_original(source: Source, edits: list[Edit], final_newline: bool | None) -> list[Edit]:
    text = source.original
    if not source.is_original:
        edits = _with_endings(source, edits)
    ended = text[-1:] == "\n" or not source.text
    wanted = ended if final_newline is None else final_newline
    if not (ended and wanted):
        edits = _at_last_line(source, edits, ended, wanted)
    if not source.is_original and text.startswith(BOM) and edits and edits[0].start == 1:
        # Edits hold whole lines, and the mark is part of the first.
        _, end, new = edits[0]
        whole = end if end > 1 and new else skip_lines(text, end, 1)
        edits[0] = Edit(0, whole, BOM + new + text[end:whole])
    return [edit for edit in edits if edit.new != text[edit.start : edit.end]]


def _with_endings(source: Source, edits: list[Edit]) -> list[Edit]:
    """New lines end as the lines that they replace do, or as the line that they join."""
    text, view = source.original, source.text
    moved, seen, at = [], 0, int(text.startswith(BOM))
    for start, end, new in edits:
        first = skip_lines(text, at, view.count("\n", seen, start))
        seen, at = end, skip_lines(text, first, view.count("\n", start, end))
        endings = [_ending(line) for line in lines_of(text[first:at]) if line[-1] == "\n"]
        endings = endings or [_ending_near(text, first)]
        lines = new.split("\n")[:-1]
        endings += endings[-1:] * (len(lines) - len(endings))
        moved.append(Edit(first, at, "".join(map(str.__add__, lines, endings))))
    return moved


def _at_last_line(source: Source, edits: list[Edit], ended: bool, wanted: bool) -> list[Edit]:
    """Give the file a final newline or none, whichever line is now the last."""
    text = source.original
    *rest, (start, end, new) = edits or [Edit(0, 0, "")]
    if not edits or end < len(text):
        if ended == wanted:
            return edits
        rest, start, new = edits, len(text), ""
    start, first = min(start, len(text)), int(text.startswith(BOM) and not source.literal)
    if start > first and (not new or text[start - 1] != "\n"):  # the line above changes too
        above = max(line_start(text, start - 1), first)
        line, start = text[above:start], above
        joint = "\n" if source.literal else _ending_near(text, start)
        new = (line if line[-1] == "\n" else line + joint) + new
        if rest and rest[-1].end == start:
            start, _, earlier = rest.pop()
            new = earlier + new
    if new and not wanted:
        new = new[:-1] if source.literal else new.removesuffix(_ending(new))
    return [*rest, Edit(start, len(text), new)]


def _ending(line: str) -> str:
    return "\r\n" if line.endswith("\r\n") else "\n"


def _ending_near(text: str, at: int) -> str:
    end = text.rfind("\n", 0, at)
    end = text.find("\n", at) if end < 0 else end
    return _ending(text[max(end - 1, 0) : end + 1])
