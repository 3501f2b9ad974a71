"""What a repair yields: a line of the file, and the hunk's rows with the context put right."""

Rows = list[str]
Reading = tuple[int, Rows]

MOST_TRIES = 300  # starting lines that one repair will look at


class Unpinned(Exception):
    """Too many places could fit for any one of them to be certain."""


def few(lines: list[int]) -> list[int]:
    if len(lines) > MOST_TRIES:
        raise Unpinned
    return lines
