"""Old text that stands in the file is replaced as it is written.

Its sender has quoted the file correctly, so only what is plainly a mistake is refused here.
"""

from collections.abc import Sequence

from ..placing import Miss, placeholder_miss
from ..placing.source import Source
from ..values.edits import Edit
from ..values.patch import Replacement
from ..values.remedies import Remedy
from . import words
from .depth import goes_on_short
from .lines import end_of, replaced
from .outcome import Failure, Made, Outcome

_NAMES_SHOWN = 5
_MOST_LOCATED = 40  # places that a refusal gives lines for


def literally(source: Source, replacement: Replacement, starts: Sequence[int]) -> Outcome | None:
    """`starts` has every offset of the old text. None if it is for the placer to read."""
    old, new, times, line, style = replacement
    if not old:
        return _inserted(source, new, line) if line else _filled(source, new)
    if style in ("block", "divided"):
        starts = _of_block(source, replacement, starts)
    elif starts and starts[-1] + len(old) > end_of(source):
        starts = starts[:-1]
    if times != 1:
        return _everywhere(source, replacement, starts)
    if len(starts) > 1:
        message = f"the old text stands at {len(starts)} places"
        return _failure(source, Miss("ambiguous", message, remedy=Remedy("select_one")), starts)
    if not starts or goes_on_short(source, starts[0], old, new):
        return _undivided() if style == "divided" else None
    at = starts[0]
    if miss := _cut_word(source.text, at, old, new) or _doubled(source, at, old, new):
        return _failure(source, miss, starts)
    if style == "divided" and source.text.startswith("=====", at + len(old)):
        return _undivided()  # the old lines may well go on past the divider that was chosen
    return _unabridged(source, replaced(source, starts, len(old), new))


def _of_block(source: Source, block: Replacement, starts: Sequence[int]) -> Sequence[int]:
    """A block is whole lines, though the first of several may have lost its indentation."""
    text = source.text
    stated = source.position(block.line) if block.line else None
    if stated is not None and text.startswith(block.old, stated):
        return [stated]
    whole = [at for at in starts if not at or text[at - 1] == "\n"]
    if whole or len(starts) != 1 or "\n" not in block.old.rstrip("\n"):
        return whole
    lead = text[text.rfind("\n", 0, starts[0]) + 1 : starts[0]]
    keeps_first_line = block.new.startswith(block.old[: block.old.index("\n") + 1])
    return starts if lead.isspace() and keeps_first_line else ()


def _everywhere(source: Source, replacement: Replacement, starts: Sequence[int]) -> Outcome:
    old, new, times = replacement.old, replacement.new, replacement.times
    apart: list[int] = []
    for at in starts:
        if not apart or at >= apart[-1] + len(old):
            apart.append(at)
    if not apart:
        return Failure(Miss("no_match", "the old text is not in the file"))
    places = f"{len(apart)} place{'s' * (len(apart) > 1)}"
    if times not in (None, len(apart)):
        message = f"the old text stands at {places}, not the {times} expected"
        return _failure(source, Miss("ambiguous", message, remedy=Remedy("recount")), apart)
    text = source.text
    ends = [end for at in apart for end in (at, at + len(old)) if words.cuts(text, end)]
    names = list(dict.fromkeys(words.word_across(text, end) for end in ends))
    note = f"replaced at {places}"
    if names:
        more = ", ..." * (len(names) > _NAMES_SHOWN)
        note += f", also inside longer names: {', '.join(names[:_NAMES_SHOWN])}{more}"
    return _unabridged(source, replaced(source, apart, len(old), new)._replace(note=note))


def _inserted(source: Source, new: str, line: int) -> Outcome:
    at = source.position(line)
    if at is None:
        lines = source.text.count("\n")
        return Failure(Miss("no_context", f"there is no line {line - 1}: the file has {lines}"))
    return Made([Edit(at, at, new if new.endswith("\n") else new + "\n")], [(0, len(source.text))])


def _filled(source: Source, new: str) -> Outcome:
    if source.text:
        message = "empty old text only makes a new file, and this one exists"
        return Failure(Miss("exists", message, remedy=Remedy("quote_old_text")))
    is_ended = new[-1:] in ("", "\n")
    return Made([Edit(0, 0, new if is_ended else new + "\n")], [(0, 0)], is_ended)


def _cut_word(text: str, at: int, old: str, new: str) -> Miss | None:
    """`heat = 90` is not a quotation of `heat = 900`, but of the file as it once was."""
    for end, part in ((at, words.first_word), (at + len(old), words.last_word)):
        if words.cuts(text, end) and part(old) != part(new):
            word = words.word_across(text, end)
            message = f"the old text stands only inside the longer word `{word}`"
            return Miss("no_match", message, remedy=Remedy("quote_whole_words"))
    return None


def _doubled(source: Source, at: int, old: str, new: str) -> Miss | None:
    """New text that holds the old still fits once it has been written, and would go in twice."""
    text, inside = source.text, new.find(old)
    if inside < 0 or inside > at or not text.startswith(new, at - inside):
        return None
    start, before, after = at - inside, new[:inside], new[inside + len(old) :]
    end = start + len(new)
    if not any(map(str.isalnum, before + after)):
        return None
    # What is added may only be the start of what stands there: a longer word, or a longer line.
    if (before and words.cuts(text, start)) or (after and words.cuts(text, end)):
        return None
    if "\n" in before and text[text.rfind("\n", 0, start) + 1 : start].strip() and new[0] != "\n":
        return None
    if "\n" in old[-1] + after and "\n" not in text[end - 1 : end + 1]:
        return None
    return Miss("already_applied", "the new text is there already", (source.number(start) - 1,))


def _undivided() -> Failure:
    message = (
        "the block has more than one ======= line, and the file does not show which divides it"
    )
    return Failure(Miss("parse_error", message, remedy=Remedy("escape_dividers")))


def _unabridged(source: Source, made: Made) -> Outcome:
    old = "".join([source.text[start:end] for start, end, _ in made.edits])
    miss = old and placeholder_miss(old, "".join([edit.new for edit in made.edits]))
    return Failure(miss) if miss else made


def _failure(source: Source, miss: Miss, starts: Sequence[int]) -> Failure:
    lines = miss.places or [source.number(at) - 1 for at in starts[: _MOST_LOCATED + 1]]
    return Failure(miss._replace(places=lines), starts)
