"""From a proposal with one place to its reading: the hunk in the file's own words."""

from collections.abc import Iterator

from ..values.liberties import Liberty
from ..values.patch import Hunk
from ..values.remedies import Remedy
from . import compare, retyped
from .compare import fold
from .indentation import indented, sample_of
from .page import Page
from .readings import Miss, Proposal, Reading
from .runs import Pair, pairs_of, runs_of

_LONGEST_COMPARED = 1000  # characters; difflib takes more than linear time
_MOST_COMPARED = 400  # pairs of a removed line and an added one
_REINDENTED = Liberty("reindented", "added lines re-indented to follow the file")
_RESTORED = Liberty("own_characters", "added lines keep the file's own characters")


def fit(page: Page, proposal: Proposal, off: list[Pair]) -> Reading | Miss:
    """`off` are the lines that any of the file's hunks quotes at another indentation."""
    hunk, (start,), liberties = proposal.hunk, proposal.starts, list(proposal.liberties)
    pairs = pairs_of(page, hunk, start)
    if all(pair.quoted == pair.real for pair in pairs) and not (off and pairs):
        return Reading(hunk, start, proposal.liberties)
    alike = [pair for pair in pairs if fold(pair.quoted) == fold(pair.real)]
    form = compare.strictest([pair.quoted for pair in alike], [pair.real for pair in alike])
    if form is not str:
        liberties.append(Liberty("loose_match", f"matched ignoring {compare.IGNORED[form]}"))
    rows, sample = list(requoted(page, hunk, start).rows), sample_of(pairs)
    for run in runs_of(page, hunk, start):
        moved = (retyped.indented if hunk.retyped else indented)(page, run, sample, off)
        if moved is None:
            message = "the lines fit at another indentation, which leaves the added lines' unknown"
            region = start, start + len(pairs)
            return Miss("indentation", message, region=region, remedy=Remedy("quote_exactly"))
        restored = _with_own_characters(moved, run.removed)
        liberties += [_REINDENTED] * (moved != run.added) + [_RESTORED] * (restored != moved)
        new = iter(restored)
        for n in run.rows:
            rows[n] = "+" + next(new) if rows[n][0] == "+" else rows[n]
    return Reading(hunk._replace(rows=tuple(rows)), start, tuple(dict.fromkeys(liberties)))


def requoted(page: Page, hunk: Hunk, start: int) -> Hunk:
    """The same marks and added lines, with the file's lines for the quoted ones."""
    real = iter(page.lines(start, len(hunk.quoted)))
    rows = [row if row[0] == "+" else row[0] + next(real) for row in hunk.rows]
    return hunk._replace(rows=tuple(rows))


def slips_in(pair: Pair) -> Iterator[tuple[int, int, str]]:
    """Each stretch of the stripped quoted line that the file has otherwise, and what it has."""
    from difflib import SequenceMatcher

    quoted, real = pair.quoted.strip(), pair.real.strip()
    if quoted != real and len(quoted) > _LONGEST_COMPARED:
        yield 0, len(quoted), real
    elif quoted != real:
        for tag, i, j, k, m in SequenceMatcher(None, quoted, real, False).get_opcodes():
            if tag != "equal":
                yield i, j, real[k:m]


def _with_own_characters(added: list[str], removed: list[Pair]) -> list[str]:
    """What an added line keeps of a loosely matched line gets the file's characters back."""
    loose = [pair for pair in removed if pair.quoted.strip() != pair.real.strip()]
    if not loose or len(added) * len(removed) > _MOST_COMPARED:
        return added
    from rapidfuzz import fuzz

    restored = []
    for line in added:
        origin = max(removed, key=lambda pair: fuzz.ratio(pair.quoted.strip(), line.strip()))
        is_kept = fuzz.ratio(origin.quoted.strip(), line.strip()) >= 50
        restored.append(_restored(line, origin) if is_kept and origin in loose else line)
    return restored


def _restored(line: str, origin: Pair) -> str:
    from difflib import SequenceMatcher

    quoted, indent = origin.quoted.strip(), compare.indent_of(line)
    text = line[len(indent) :]
    if max(len(text), len(quoted)) > _LONGEST_COMPARED:
        return line
    kept = SequenceMatcher(None, quoted, text, False).get_matching_blocks()
    for start, end, real in reversed(list(slips_in(origin))):
        # A slip is kept if a character on either side of it is kept with it.
        low, high = max(start - 1, 0), min(end + 1, len(quoted))
        for at, new_at, size in kept:
            if at <= low and high <= at + size:
                text = text[: new_at + start - at] + real + text[new_at + end - at :]
    return indent + text
