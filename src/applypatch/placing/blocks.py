"""The shape of a file, in any language: blocks by indentation, and sections under headings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from ..values.edits import line_start
from .compare import indent_of
from .source import Source

_MARKDOWN = (".md", ".markdown", ".mdx")
_SECTIONED = (".ini", ".toml", ".cfg", ".conf")
_CLOSING_WORDS = ("end", "fi", "done", "esac")
_CONTROL = {"if", "elif", "else", "for", "while", "switch", "match", "case", "with", "do", "loop"}
_CONTROL |= {"try", "except", "catch", "finally", "return", "unless", "foreach"}
_DEFINING = {"def", "class", "function", "func", "fn", "fun", "sub", "impl", "struct", "interface"}


def end_of(source: Source, head: int) -> int:
    """Where the block under the line at `head` ends, its closing line included."""
    text, headings = source.text, _headings(source)
    n = bisect_left(headings, (head, 0))
    if n < len(headings) and headings[n][0] == head:
        later = (headings[k] for k in range(n + 1, len(headings)))
        return next((at for at, rank in later if rank <= headings[n][1]), len(text))
    line = source.line(head)
    shallow = re.compile(rf"\n[ \t]{{0,{len(indent_of(line))}}}[^\s]")
    end, previous = head + len(line) + 1, line
    at = end
    while found := shallow.search(text, at - 1):
        start = found.start() + 1
        if text[at:start].strip():
            end, previous = start, ""
        line = source.line(start)
        at = start + len(line) + 1
        if _is_aside(source, line):
            continue
        level = len(indent_of(line)) == len(indent_of(source.line(head)))
        goes_on = line.lstrip().startswith("{") or previous.lstrip().startswith("@")
        if not level or not (goes_on or (_is_closer(line) and end > source.after(head))):
            return end
        end, previous = at, line
    return len(text) if text[at:].strip() else end


def opens_block(source: Source, at: int) -> bool:
    return bool(source.text[source.after(at) : end_of(source, at)].strip())


def enclosing(source: Source, at: int) -> Iterator[int]:
    """The heads of the blocks around the line at `at`, from the inside out."""
    text, line = source.text, source.line(at)
    depth = len(indent_of(line)) + _is_closer(line) if line.strip() else 1 << 30
    head = at
    while depth and head:
        head = text.rfind("\n", 0, head - 1) + 1
        line = source.line(head)
        if line.strip() and len(indent_of(line)) < depth and not _is_aside(source, line):
            # `):` and a lone `{` continue a head that is further up.
            if _is_closer(line) or (line.strip() == "{" and head):
                depth = len(indent_of(line)) + 1
            else:
                depth = len(indent_of(line))
                yield head
    headings, rank = _headings(source), 7
    for n in reversed(range(bisect_right(headings, (at, 7)))):
        if headings[n][1] < rank:
            head, rank = headings[n]
            if head != at:
                yield head
        if rank == 1:
            break


def smallest_holding(source: Source, earlier: int, later: int) -> tuple[int, int] | None:
    """The smallest block that holds both lines; None if only the whole file does."""
    if source.line(earlier).strip() and later < (end := end_of(source, earlier)):
        return earlier, end
    for head in enclosing(source, earlier):
        if later < (end := end_of(source, head)):
            return head, end
    return None


def head_among(source: Source, start: int, end: int) -> int:
    """The line of a landmark that counts: the outermost whose block goes on past it."""
    last = start
    while start < end:
        if source.line(start).strip():
            last = start
            if source.text[end : end_of(source, start)].strip():
                break
        start = source.after(start)
    return last


def own_block(source: Source, head: int) -> tuple[int, int] | None:
    """The block that a line opens or, failing that, the rest of the one that it is in."""
    if opens_block(source, head):
        return head, end_of(source, head)
    parent = next(enclosing(source, head), None)
    return None if parent is None else (head, end_of(source, parent))


def is_in_sibling(source: Source, head: int, at: int) -> bool:
    """Whether `at` is inside another function (or section, or key) like the one at `head`."""
    kind, depth = _kind(source.line(head)), len(indent_of(source.line(head)))
    for other in enclosing(source, first_text(source, at)):
        line = source.line(other)
        if other <= head:
            break
        if len(indent_of(line)) <= depth and kind is not None and _kind(line) == kind:
            return True
    return False


def first_text(source: Source, at: int) -> int:
    """The first line from `at` on that is not blank."""
    found = re.compile(r"\S").search(source.text, at)
    return line_start(source.text, found.start()) if found else at


def _kind(line: str) -> str | None:
    words = re.findall(r"\w+", line[:200])
    if words and words[0] in _CONTROL:
        return None
    called = "(" in line and ("=>" in line or "=" not in line.partition("(")[0])
    return "definition" if called or _DEFINING.intersection(words[:4]) else "other"


def _is_closer(line: str) -> bool:
    text = line.strip()
    return text.startswith((")", "]", "}", "</")) or text.rstrip(";") in _CLOSING_WORDS


def _is_aside(source: Source, line: str) -> bool:
    """Comments, preprocessor lines and labels often ignore the indentation around them."""
    if source.path.endswith((".c", ".h", ".cc", ".cpp", ".go")) and line.rstrip().endswith(":"):
        return line.rstrip()[:-1].isidentifier()
    return line.startswith(("#", "//")) and not source.path.endswith((*_MARKDOWN, ".css"))


def _headings(source: Source) -> list[tuple[int, int]]:
    """The position and rank of each Markdown heading or `[section]`."""
    if source.headings is None:
        source.headings = []
        if source.path.endswith(_SECTIONED):
            source.headings = [(m.start(), 1) for m in re.finditer(r"(?m)^\[", source.text)]
        elif source.path.lower().endswith(_MARKDOWN):
            fence = ""
            for found in re.finditer(r"(?m)^(?:(#{1,6}) | *(`{3,}|~{3,}))", source.text):
                if found[1] and not fence:
                    source.headings.append((found.start(), len(found[1])))
                elif found[2] and found[2].startswith(fence):
                    fence = "" if fence else found[2]
    return source.headings
