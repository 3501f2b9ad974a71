"""Old text that stands in the file is replaced as it is written.

Its sender has quoted the file correctly, so only what is plainly a mistake is refused here.
"""

from collections.abc import Sequence

from ..placing import Miss, placeholder_miss
from ..placing.compare import is_distinctive
from ..placing.source import Source
from ..values.edits import Edit, line_start
from ..values.patch import Replacement
from ..values.remedies import Remedy
from . import depth, words
from .lines import end_of, replaced
from .outcome import Failure, Made, Outcome
from .parts import fits_as_part

_NAMES_SHOWN = 5
_MOST_LOCATED = 40  # places that a refusal gives lines for
_BLOCKS = ("block", "divided")
_DEPTH_UNKNOWN = Miss(
    "indentation",
    "the old text leaves off its line's indentation, so the depth of the new lines is unknown",
    remedy=Remedy("quote_exactly"),
)


def sought(replacement: Replacement) -> tuple[str, str]:
    """The old and new text as they are searched for. A block may stop short of its line's end."""
    old, new = replacement.old, replacement.new
    return (old[:-1], new[:-1]) if replacement.style in _BLOCKS else (old, new)


def literally(source: Source, replacement: Replacement, starts: Sequence[int]) -> Outcome | None:
    """`starts` has every offset of the `sought` old text. None if it is for the placer to read."""
    old, new, times, line, style = replacement
    if not old:
        return _inserted(source, new, line) if line else _filled(source, new)
    if style in _BLOCKS:
        if whole := _whole_lines(source, replacement, starts):
            starts = whole
        elif len(starts) == 1 and _is_part_of_lines(source.text, starts[0], replacement):
            old, new = sought(replacement)
        else:
            starts = ()
    elif starts and starts[-1] + len(old) > end_of(source):
        starts = starts[:-1]
    if times != 1:
        return _everywhere(source, replacement, starts)
    if len(starts) > 1:
        message = f"the old text stands at {len(starts)} places"
        return _failure(source, Miss("ambiguous", message, remedy=Remedy("select_one")), starts)
    if style == "divided" and (not starts or source.text.startswith("=====", starts[0] + len(old))):
        return _undivided()  # the old lines may well go on past the divider that was chosen
    return _once(source, starts[0], old, new) if starts else None


def _once(source: Source, at: int, old: str, new: str) -> Outcome | None:
    if miss := _cut_word(source.text, at, old, new) or _doubled(source, at, old, new):
        return _failure(source, miss, [at])
    if depth.goes_on_short(source, at, old, new):
        is_in_doubt = depth.is_in_doubt(source, at, old)
        return _failure(source, _DEPTH_UNKNOWN, [at]) if is_in_doubt else None
    return _unabridged(source, replaced(source, [at], len(old), new))


def _whole_lines(source: Source, block: Replacement, starts: Sequence[int]) -> Sequence[int]:
    """The places where a block is whole lines, or just the one that it states."""
    text, size = source.text, len(block.old) - 1
    ended = [at for at in starts if text.startswith("\n", at + size)]
    whole = [at for at in ended if not at or text[at - 1] == "\n"]
    stated = source.position(block.line) if block.line else None
    return [stated] if stated is not None and stated in whole else whole


def _is_part_of_lines(text: str, at: int, block: Replacement) -> bool:
    old, new = sought(block)
    is_plain = block.style == "block" and block.new != ""
    return is_plain and fits_as_part(text, at, at + len(old), old, new)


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
    if not is_distinctive(before + after):
        return None
    # What is added may only be the start of what stands there: a longer word, or a longer line.
    if (before and words.cuts(text, start)) or (after and words.cuts(text, end)):
        return None
    if "\n" in before and text[line_start(text, start) : start].strip() and new[0] != "\n":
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
