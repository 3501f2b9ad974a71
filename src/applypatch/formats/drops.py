"""`*** Drop:`, by which a resume leaves out a part of the kept patch."""

import re

from ..values.patch import Drop
from .cursor import Cursor

# The label of a refusal, with or without its path: `op[1]: app.py, hunk 3:`.
_LABEL = re.compile(
    r"op\[(\d{1,9})\](?:(?:: .*,|[:,])? hunk ([1-9]\d{0,8})|: (?!.*\bhunks? \d).*)?:?"
)


def read_drop(cursor: Cursor, label: str) -> Drop:
    if not cursor.resume:
        raise cursor.refuse("expected *** Resume: above this line")
    if not (found := _LABEL.fullmatch(label)):
        raise cursor.refuse("expected *** Drop: op[N] hunk M, or *** Drop: op[N]")
    return Drop(int(found[1]), int(found[2]) - 1 if found[2] else None)
