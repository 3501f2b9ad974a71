"""A section under a `***` header."""

from ..values.patch import Kind, Operation
from . import markers
from .cursor import Cursor
from .hunks import Body
from .markers import Marker

HEADERS: dict[str, Kind] = {
    markers.ADD: "add",
    markers.UPDATE: "update",
    markers.DELETE: "delete",
    markers.MOVE: "move",
}
_MAY_START_DIFF = ("--- ", "diff -", "Index: ", "index ", "new file mode ", "deleted file mode ")
_QUOTES = "\"'`"


def read_section(cursor: Cursor, header: Marker) -> Operation:
    lines, start = cursor.lines, cursor.at
    operation = _operation(cursor, header)
    first = cursor.at if lines[cursor.at].strip() else cursor.after_blanks(cursor.at)
    line = lines[first]
    if "***" in line and (found := markers.marker(line)):
        if found[0] == markers.MOVE_TO and operation.kind == "update" and line[0] != " ":
            cursor.at = first
            operation = operation._replace(kind="move", to=_path(cursor, found[1]))
            take_marker(cursor, found)
            first = cursor.after_blanks(cursor.at)
            line = lines[first]
        elif operation.kind == "delete":  # it needs no lines, so a padded marker is no context
            cursor.at = first
            return operation
    if line.startswith(_MAY_START_DIFF):
        from .diffs import read_as_body

        if whole := read_as_body(cursor, operation, first):
            return whole
    if operation.kind == "add" and not line.startswith("@@"):
        from .new_file import read_new_file

        return Operation("add", operation.path, text=read_new_file(cursor))
    return Body(cursor, start).read(operation)


def take_marker(cursor: Cursor, found: Marker) -> None:
    """Pass the current line, which is this marker."""
    name, value = found
    if name[-1] == ":" and not value:
        raise cursor.refuse(f"expected a value after *** {name}")
    exact, line = f"*** {name} {value}" if value else f"*** {name}", cursor.lines[cursor.at]
    if line != exact and line != exact + "\r":
        cursor.allow("wrapper", "padded marker", f"exactly `{exact}`", cursor.at)
    cursor.at += 1


def _operation(cursor: Cursor, header: Marker) -> Operation:
    name, value = header
    if name == markers.MOVE:
        source, arrow, target = value.partition(" -> ")
        if not arrow or " -> " in target:
            raise cursor.refuse("expected *** Move File: FROM -> TO")
        operation = Operation("move", _path(cursor, source.strip()), _path(cursor, target.strip()))
    else:
        operation = Operation(HEADERS[name], _path(cursor, value))
    take_marker(cursor, header)
    return operation


def _path(cursor: Cursor, text: str) -> str:
    if len(text) < 3 or text[0] not in _QUOTES or text[-1] != text[0]:
        return text
    from .diffs.names import unquote_loosely

    return unquote_loosely(cursor, text)
