"""Text to values. Pure: no file is read here.

`recognise` tells which format a text is in, and `reader` accounts for each line of a patch. What
a plain marker patch does not need, `diffs` and `wrappers`, is imported where it is used.
"""

from .recognise import parse
from .streaming import Parser

__all__ = ["Parser", "parse"]
