"""Where added lines go when their hunk quotes nothing."""

from collections.abc import Sequence

from ..values.liberties import Liberty
from ..values.patch import Hunk
from ..values.remedies import Remedy
from . import blocks, compare
from .compare import depth_of
from .page import Page
from .readings import Miss, Proposal, Reading

_AFTER_BLOCK = Liberty("after_block", "added after the anchor's block, to leave it its body")


def propose(page: Page, hunk: Hunk, marks: Sequence[int], alone: bool) -> Proposal | Miss:
    """With only a line number, it has no start until its neighbours have shown their offset."""
    if not marks and _is_new_copy(page, hunk.result):
        message = "the added lines are a new copy of the file, and would stand beside the old one"
        return Miss("no_context", message, remedy=Remedy("rewrite"))
    if hunk.at_end:
        return Proposal(hunk, (len(page),), marks=marks)
    if marks:
        return Proposal(hunk, [mark + 1 for mark in marks], marks=marks)
    if hunk.line is not None:
        return Proposal(hunk, ())
    first = next(filter(str.strip, hunk.result), "")
    if alone and not (depth_of(first) and len(page)):
        return Proposal(hunk, (len(page),))
    message = "added lines with no context have no certain place"
    return Miss("no_context", message, remedy=Remedy("quote_above"))


def under_anchor(page: Page, reading: Reading) -> Reading | Miss:
    """Lines straight under an anchor must neither split its signature nor take its body."""
    mark, added = reading.start - 1, list(filter(str.strip, reading.hunk.result))
    head, body = page.line(mark), page.line(page.text_from(mark + 1))
    if not (added and body):
        return reading
    are_arguments = head.rstrip().endswith(("(", ",")) and added[-1].rstrip().endswith(",")
    are_statements = head.rstrip().endswith(("(", "({")) and added[-1].rstrip().endswith(";")
    if are_statements or (_is_unfinished(head, body) and not are_arguments):
        fault = "split its signature"
    elif not _takes_body(page, head, added, body):
        return reading
    elif blocks.opens_block(page, mark) and _is_sibling(page, head, added):
        end = blocks.end_of(page, mark)
        if not blocks.rank_of(page, head) or not reading.hunk.result[0].strip():
            end = page.text_from(end - 1, -1) + 1
        return Reading(reading.hunk, end, (*reading.liberties, _AFTER_BLOCK))
    else:
        fault = "take the lines under it"
    message = f"straight under the anchor, the added lines would {fault}"
    return Miss("no_context", message, region=blocks.own_block(page, mark), remedy=Remedy("quote"))


def _is_unfinished(head: str, body: str) -> bool:
    is_open = head.count("(") > head.count(")") and not head.rstrip().endswith(("{", "["))
    is_signature = blocks.is_declaration(head) or blocks.kind_of(head) != "other"
    decorates = head.lstrip().startswith("@") and depth_of(body) == depth_of(head)
    is_cut = is_signature if is_open else decorates
    return is_cut or blocks.continues_head(body)


def _takes_body(page: Page, head: str, added: list[str], body: str) -> bool:
    if rank := blocks.rank_of(page, head):
        is_empty = (blocks.rank_of(page, body) or 7) <= rank
        return not is_empty and (blocks.rank_of(page, added[0]) or 7) <= rank
    depths = [depth_of(line) for line in added if not line.startswith("#")]
    floor = depth_of(body) + (blocks.is_closer(body) and depth_of(body) < depth_of(head))
    return not blocks.is_prose(page) and min(depths, default=floor) < floor


def _is_sibling(page: Page, head: str, added: list[str]) -> bool:
    """Whether the lines are a whole block, level with the one at `head`."""
    if rank := blocks.rank_of(page, head):
        return blocks.rank_of(page, added[0]) == rank
    depths = list(map(depth_of, added))
    return depths[0] == min(depths) == depth_of(head) < max(depths)


def _is_new_copy(page: Page, added: list[str]) -> bool:
    """Whether the lines hold most of the file: half of it, if they have its first line."""
    new = compare.distinctive(added)
    if len(page) > 4 * len(added) or len(added) < 2:
        return False
    starts_alike = added[0] == page.line(0)
    if starts_alike and added[0] in ("{", "[") and page.path.endswith(".json"):
        return True
    old = compare.distinctive(page.lines(0, len(page)))
    kept = len(set(old).intersection(new))
    if old and old[0] in new:
        return kept >= max(1 if starts_alike else 2, len(set(old)) / 2)
    return kept >= max(5, 0.8 * len(set(old)))
