"""The shape of a file, in any language: blocks by indentation, and sections under headings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from .compare import depth_of, words_of
from .page import Page
from .readings import Span

_MARKDOWN = (".md", ".markdown", ".mdx")
_SECTIONED = (".ini", ".toml", ".cfg", ".conf")
_CLOSING_WORDS = ("end", "fi", "done", "esac")
_CONTROL = {"if", "elif", "else", "for", "while", "switch", "match", "case", "with", "do", "loop"}
_CONTROL |= {"try", "except", "catch", "finally", "return", "unless", "foreach"}
_DEFINING = {"def", "class", "function", "func", "fn", "fun", "sub", "impl", "struct", "interface"}


def end_of(page: Page, head: int) -> int:
    """The line after the block under `head`, whose closing line is part of it."""
    if head not in page.ends:  # every hunk in a long class may ask
        page.ends[head] = _end_of(page, head)
    return page.ends[head]


def _end_of(page: Page, head: int) -> int:
    sections = _sections(page)
    n = bisect_left(sections, (head, 0))
    if n < len(sections) and sections[n][0] == head:
        later = (sections[k] for k in range(n + 1, len(sections)))
        return next((line for line, rank in later if rank <= sections[n][1]), len(page))
    previous = page.line(head)
    depth, end = depth_of(previous), head + 1
    shallow = re.compile(rf"\n[ \t]{{0,{depth}}}\S")
    n = head
    while found := shallow.search(page.text, page.offset(n + 1) - 1):
        has_body = page.text_from(n + 1) < (n := page.line_at(found.end() - 1))
        if has_body:
            end, previous = n, ""
        line = page.line(n)
        if _is_aside(page, line):
            continue
        is_decorated = previous.lstrip().startswith("@")
        goes_on = is_decorated or continues_head(line) or line.lstrip().startswith("{")
        if depth_of(line) != depth or not (goes_on or (is_closer(line) and end > head + 1)):
            return end
        end, previous = n + 1, line
    return len(page) if page.text_from(n + 1) < len(page) else end


def opener_of(page: Page, n: int) -> int | None:
    """The line whose block or code fence line `n` closes, if it closes one."""
    if is_closer(page.line(n)):
        return next(enclosing(page, n), None)
    _sections(page)
    return page.fences.get(n)


def opens_block(page: Page, n: int) -> bool:
    return bool(page.line(n).strip()) and page.text_from(n + 1) < end_of(page, n)


def is_head(page: Page, n: int) -> bool:
    """Whether line `n` opens a block, and is not just a sentence or a call that is wrapped."""
    line = page.line(n)
    if rank_of(page, line):
        return True
    if is_comment(line) or is_prose(page) or not opens_block(page, n):
        return False
    is_wrapped = line.rstrip().endswith((",", "(", ".", "\\")) or line.rstrip()[-1].isalnum()
    is_statement = kind_of(line) == "control" and not line.lstrip().startswith("return")
    return is_statement or is_declaration(line) or not is_wrapped


def enclosing(page: Page, n: int) -> Iterator[int]:
    """The heads of the blocks around line `n`, from the inside out."""
    line = page.line(n)
    depth = depth_of(line) + is_closer(line) if line.strip() else 1 << 30
    head = n
    while depth and head > 0:
        head -= 1
        line = page.line(head)
        if depth_of(line) < depth and line.strip() and not _is_aside(page, line):
            if is_closer(line) or (continues_head(line) and head):  # the head is further up
                depth = depth_of(line) + 1
            else:
                depth = depth_of(line)
                yield head
    sections, rank = _sections(page), 7
    for k in reversed(range(bisect_right(sections, (n, 7)))):
        if sections[k][1] < rank:
            head, rank = sections[k]
            if head != n:
                yield head
        if rank == 1:
            break


def smallest_holding(page: Page, earlier: int, later: int) -> Span | None:
    """The smallest block that holds both lines; None if only the whole file does."""
    if page.line(earlier).strip() and later < (end := end_of(page, earlier)):
        return earlier, end
    for head in enclosing(page, earlier):
        if later < (end := end_of(page, head)):
            return head, end
    return None


def head_among(page: Page, start: int, end: int) -> int:
    """The line of a landmark that counts: the outermost whose block goes on past it."""
    last = start
    for n in range(start, end):
        if page.line(n).strip():
            last = n
            if page.text_from(end) < end_of(page, n):
                break
    return last


def own_block(page: Page, head: int) -> Span | None:
    """The block that a line opens or, failing that, the rest of the one that it is in."""
    if opens_block(page, head):
        return head, end_of(page, head)
    parent = next(enclosing(page, head), None)
    return None if parent is None else (head, end_of(page, parent))


def is_in_sibling(page: Page, head: int, n: int) -> bool:
    """Whether line `n` is inside another function (or section, or key) like the one at `head`."""
    kind, depth = kind_of(page.line(head)), depth_of(page.line(head))
    for other in enclosing(page, page.text_from(n)):
        line = page.line(other)
        if other <= head:
            break
        if depth_of(line) <= depth and kind != "control" and kind_of(line) == kind:
            return True
    return False


def leave_same_open(old: list[str], new: list[str], depth: int) -> bool:
    """Whether a line at `depth` is in like blocks after either run of lines, none of them blank."""
    return _open_depths(old, depth) == _open_depths(new, depth)


def kind_of(line: str) -> str:
    """What the head of a block is: `control`, `definition` or `other`."""
    words = words_of(line[:200])
    if words and words[0] in _CONTROL:
        return "control"
    called = "(" in line and ("=>" in line or "=" not in line.partition("(")[0])
    return "definition" if called or is_declaration(line) else "other"


def is_declaration(line: str) -> bool:
    return not _DEFINING.isdisjoint(words_of(line[:200])[:4])


def is_closer(line: str) -> bool:
    text = line.strip()
    return text.startswith((")", "]", "}", "</")) or text.rstrip(";") in _CLOSING_WORDS


def continues_head(line: str) -> bool:
    """Whether a line is the rest of a signature, such as a lone `{` or Rust's `where`."""
    return bool(re.match(r"\{$|where$|(?:where|throws|extends|implements|->) [A-Z]", line.strip()))


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*", "* ", "<!--"))


def looks_open(line: str) -> bool:
    """Whether a line, seen alone, asks for deeper lines under it."""
    text = line.strip()
    is_tag = text.startswith("<") and text.endswith(">") and "/" not in text and "!" not in text
    opens = text.endswith((":", "{", "(", "[", "=>", " do", " then"))
    return is_tag or (opens and not is_comment(text))


def is_prose(page: Page) -> bool:
    return page.path.lower().endswith((*_MARKDOWN, ".rst", ".txt"))


def rank_of(page: Page, line: str) -> int | None:
    """1 for a `[section]` or a top heading, 2 for the next level, and None for other lines."""
    if page.path.endswith(_SECTIONED):
        return 1 if line.startswith("[") else None
    found = re.match(r"#{1,6}(?= )", line) if page.path.lower().endswith(_MARKDOWN) else None
    return found and found.end()


def _open_depths(lines: list[str], depth: int) -> list[int]:
    """The depths of those of `lines` that a line after them, at `depth`, would be inside."""
    heads = []
    for line in reversed(lines):
        if depth_of(line) < depth and not line.startswith("#"):
            depth = depth_of(line)
            heads.append(depth)
    return heads


def _is_aside(page: Page, line: str) -> bool:
    """Comments, preprocessor lines and labels often ignore the indentation around them."""
    if page.path.endswith((".c", ".h", ".cc", ".cpp", ".go")) and line.rstrip().endswith(":"):
        return line.rstrip()[:-1].isidentifier()
    return line.startswith(("#", "//")) and not page.path.endswith((*_MARKDOWN, ".css"))


def _sections(page: Page) -> list[tuple[int, int]]:
    """The line and rank of each Markdown heading or `[section]` outside a fence, which it notes."""
    if page.sections is None:
        page.sections, fence, opened = [], "", 0
        has_sections = page.path.lower().endswith(_MARKDOWN + _SECTIONED)
        pattern = r"(?m)^(?:[#\[].*| *(`{3,}|~{3,}))"
        for found in re.finditer(pattern, page.text) if has_sections else ():
            if found[1] and found[1].startswith(fence):
                line = page.line_at(found.start())
                if fence:
                    page.fences[line] = opened
                fence, opened = "" if fence else found[1], line
            elif not fence and (rank := rank_of(page, found[0])):
                page.sections.append((page.line_at(found.start()), rank))
    return page.sections
