"""A patch that is indented as a whole, as in a Markdown list or a script."""

from .. import markers
from ..cursor import STOP, Cursor


def dedent(cursor: Cursor) -> int:
    """If a patch starts at the current line, take that line's indentation from all of it.

    Returns the first line that was not looked at. An envelope is dedented only if all its lines
    share the indentation: otherwise just its marker is padded.
    """
    lines, start = cursor.lines, cursor.at
    text = lines[start].lstrip(" \t")
    pad = lines[start][: -len(text)]
    found = markers.marker(text)
    is_names = text.startswith("--- ") and lines[start + 1].startswith(pad + "+++ ")
    if not (found or is_names or text.startswith("diff --git ")):
        return start + 1
    is_envelope = found == (markers.BEGIN, "")
    end = start
    while (line := lines[end]) != STOP and (line.startswith(pad) or not line.strip()):
        end += 1
        if line.startswith(pad + "*") and markers.is_marker(line, markers.END):
            break
    else:
        # Rows at the margin show that the lines above them were not indented.
        if line != STOP and (is_envelope or line[0] in "+-@ " or markers.marker(line)):
            return end
    cursor.allow("wrapper", "removed the patch's indentation", "no indentation")
    lines[start:end] = [
        line[len(pad) :] if line.startswith(pad) else line.lstrip(" \t")
        for line in lines[start:end]
    ]
    return end
