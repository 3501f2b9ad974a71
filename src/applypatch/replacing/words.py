"""Whether text that stands in a file starts or ends inside a word there."""

_LONGEST = 200  # characters of a word that are looked at


def is_in_word(character: str) -> bool:
    """Scripts that put no spaces between words, such as Chinese and Thai, show no word's ends."""
    if character < "\u0e00":
        return character.isalnum() or character == "_"
    return "\u1e00" <= character < "\u2000" and character.isalnum()


def cuts(text: str, at: int) -> bool:
    """Whether a word runs across `at`. An escape's letter, as in `\\nword`, is no part of it."""
    is_across = 0 < at < len(text) and is_in_word(text[at - 1]) and is_in_word(text[at])
    return is_across and text[at - 2 : at - 1] != "\\"


def first_word(text: str) -> str:
    """The part of a word that `text` starts with."""
    head = text[:_LONGEST]
    return head[: next((n for n, c in enumerate(head) if not is_in_word(c)), len(head))]


def last_word(text: str) -> str:
    return first_word(text[-_LONGEST:][::-1])[::-1]


def word_across(text: str, at: int) -> str:
    return last_word(text[max(at - _LONGEST, 0) : at]) + first_word(text[at : at + _LONGEST])
