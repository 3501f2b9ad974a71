"""The edits that replacements make to a text. Pure.

literal   old text that stands in the file, and the few guards on it; nearly every edit ends here
loose     old text that stands nowhere becomes a hunk, for the one placer
rounds    a list is read in sequence, without a pass over the file for each of its edits
"""

from .outcome import Failure, Made
from .rounds import Round, rounds

__all__ = ["Failure", "Made", "Round", "rounds"]
