"""A diagnosis in words, with only the advice that its sender can follow."""

from collections.abc import Iterator
from itertools import count

from ...values.remedies import Remedy, Voice
from ...values.text import printable
from ..compare import first_difference
from ..page import Page
from ..slips import Slip
from .excerpts import BUDGET, WIDTH, excerpt, spelt_out
from .facts import Candidate, Diagnosis, Difference

_DIFFERENCES_BYTES = 2000

_SLIPS: dict[Slip, str] = {
    "backslashes": "The backslashes differ: write them as the file does, with no extra escaping.",
    "list_dash": "A list's dash is missing or extra.",
    "listing": "The quoted lines start with a listing's line numbers, which are not in the file.",
    "mojibake": "Non-ASCII characters are garbled (mojibake): read the file again, as UTF-8.",
    "partial_line": "Only the start of a line is quoted: quote all of it.",
    "removed_dots": "Dots cannot stand for removed lines: quote each one.",
}


def worded(page: Page, diagnosis: Diagnosis, voice: Voice) -> str:
    code = diagnosis.miss.code
    if code == "ambiguous":
        return "\n".join(_candidates(page, diagnosis))
    if code in ("no_match", "indentation", "wrong_block", "anchor_not_found"):
        return "\n".join(_nearest(page, diagnosis, voice))
    return "\n".join(_at_place(page, diagnosis, voice))


def _at_place(page: Page, diagnosis: Diagnosis, voice: Voice) -> Iterator[str]:
    miss, lines = diagnosis.miss, diagnosis.lines
    if not lines:
        return
    if miss.places:
        yield f"{'Already at' if miss.code == 'already_applied' else 'At'} line {lines[0] + 1}:"
    elif not miss.region:
        yield "The file ends:"
    elif page.text_from(lines[1]) < len(page):
        yield "The guide's block ends here, and the file goes on:"
    else:
        yield "The guide's block ends here, and so does the file:"
    yield from excerpt(page, lines)
    if miss.code == "already_applied":
        yield Remedy("leave_out").words(voice)


def _candidates(page: Page, diagnosis: Diagnosis) -> Iterator[str]:
    if diagnosis.same_as is not None:
        yield f"The same candidates as for hunk {diagnosis.same_as + 1}."
        return
    for k, candidate in enumerate(diagnosis.candidates, 1):
        yield f"Candidate {k}, line {candidate.lines[0] + 1}:"
        yield from excerpt(page, candidate.old_text or candidate.lines, BUDGET // 3)
        yield from _selector(candidate, diagnosis)
    numbers = diagnosis.file_lines
    if more := ", ".join(map(str, numbers[len(diagnosis.candidates) :])):
        yield f"Also at lines {more}" + (", ..." if diagnosis.miss.places[len(numbers) :] else ".")


def _selector(candidate: Candidate, diagnosis: Diagnosis) -> Iterator[str]:
    if candidate.landmarks:
        yield "To select it, put this landmark before the hunk's @@ line:"
        yield from (row for line in candidate.landmarks for row in ("@@", " " + line))
    elif candidate.by_number:
        number, hunk = candidate.lines[0] + 1, diagnosis.hunk
        yield "To select it, make this the hunk's @@ line:"
        yield f"@@ -{number},{len(hunk.quoted)} +{number},{len(hunk.result)} @@"
    elif candidate.old_text:
        yield "To select it, make the lines marked >> the old text."
    else:
        yield "To select it, quote more of the lines around it."


def _nearest(page: Page, diagnosis: Diagnosis, voice: Voice) -> Iterator[str]:
    if len(page) == 1 and "\r" in page.text:
        yield "The file's lines end in a lone CR, and only LF and CRLF end lines here."
        return
    if diagnosis.lines:
        differences = diagnosis.differences
        columns = {d.line: first_difference(d.quoted or "", d.found or "") for d in differences}
        yield f"Near line {diagnosis.lines[0] + 1}:"
        yield from excerpt(page, diagnosis.lines, columns=columns)
        yield from _differences(page, differences)
    else:
        yield "Nothing like these lines is in the file." if len(page) else "The file is empty."
    if remainder := diagnosis.remainder:
        subject = f'The quoted lines from "{printable(remainder.first, WIDTH // 2)}"'
        if remainder.lines:
            yield f"{subject} stand apart, at line {remainder.lines[0] + 1}:"
            yield from excerpt(page, remainder.lines, BUDGET // 3)
        else:
            yield f"{subject} stand nowhere in the file."
    if diagnosis.slip:
        advice = Remedy("mark_bullets").words(voice) if diagnosis.slip == "list_dash" else ""
        yield f"{_SLIPS[diagnosis.slip]} {advice}".rstrip()


def _differences(page: Page, differences: tuple[Difference, ...]) -> Iterator[str]:
    budget = _DIFFERENCES_BYTES
    unquoted = {difference.line for difference in differences if difference.quoted is None}
    for k, (line, quoted, found) in enumerate(differences):
        if quoted is None:
            if line - 1 in unquoted:
                continue
            last = next(n for n in count(line) if n + 1 not in unquoted)
            lines = f"Line {line + 1} is" if last == line else f"Lines {line + 1} to {last + 1} are"
            text = f"{lines} not quoted."
        elif found is None:
            where = "The file ends before" if line >= len(page) else "Not in the file there"
            text = f"{where}: {spelt_out(quoted, quoted[:1])}"
        else:
            sides = spelt_out(quoted, found), spelt_out(found, quoted)
            text = f"Line {line + 1} differs:\n  quoted: {sides[0]}\n  found:  {sides[1]}"
        budget -= len(text.encode())
        if budget < 0 and k:
            yield f"{len(differences) - k} more lines differ."
            return
        yield text
