"""Looking into the misses of one placement."""

from ...values.patch import Hunk
from ...values.remedies import Voice
from .. import guides
from ..page import Page
from ..placer import Placement
from ..readings import Miss, Span
from . import candidates, nearest
from .facts import Diagnosis


class Inquiry:
    def __init__(self, placement: Placement, voice: Voice, strict: bool = False) -> None:
        self._placement, self._voice, self._strict = placement, voice, strict
        self._hunks = placement.hunks
        self.page = placement.page or Page(placement.source, self._hunks)
        self._ambiguous: list[int] = []

    def diagnose(self, n: int) -> Diagnosis:
        """The facts about the miss of hunk `n`."""
        miss, hunk, page = self._placement.misses[n], self._hunks[n], self.page
        known = Diagnosis(miss, hunk)
        if miss.code == "ambiguous":
            return self._choices(known, n)
        if miss.code == "anchor_not_found":
            anchors = (a for a in hunk.anchors if not guides.lines_named(page, a))
            anchor = Hunk((" " + next(anchors, hunk.anchors[-1]),))
            return nearest.diagnose(page, known._replace(hunk=anchor))
        if miss.code in ("no_match", "indentation", "wrong_block"):
            return nearest.diagnose(page, known)
        return known._replace(lines=_lines_at_issue(page, miss, hunk))

    def _choices(self, known: Diagnosis, n: int) -> Diagnosis:
        misses, places = self._placement.misses, known.miss.places
        for other in self._ambiguous:
            if list(misses[other].places[:40]) == list(places[:40]):
                return known._replace(same_as=other)
        self._ambiguous.append(n)
        if self._voice.form not in ("patch", "operation"):
            size = len(known.hunk.quoted)
            return known._replace(candidates=candidates.by_old_text(self.page, places, size))
        before = [self._hunks[k] for k in range(max(n - 4, 0), n) if k not in misses]
        after = [
            hunk for k, hunk in enumerate(self._hunks[n + 1 : n + 3], n + 1) if k not in misses
        ]
        trial = candidates.Trial(self._placement.source, before, known.hunk, after, self._strict)
        return known._replace(candidates=candidates.by_guide(self.page, places, trial))


def _lines_at_issue(page: Page, miss: Miss, hunk: Hunk) -> Span | None:
    if miss.places:
        sizes = {"already_applied": len(hunk.result), "overlap": 1}
        return miss.places[0], miss.places[0] + sizes.get(miss.code, len(hunk.quoted))
    if miss.code == "no_context" and len(page):
        last = max(page.text_from((miss.region or (0, len(page)))[1] - 1, -1), 0)
        return last, last + 1
    return None
