"""Recovery blocks: real, numbered lines of the file, chosen so that the next try works.

`diagnose` gives the facts about a miss, and `worded` says them as its sender could act on them.
Only a refusal loads this package. Similarity explains; it never places.
"""

from .facts import Candidate, Diagnosis, Difference, Remainder
from .inquiry import Inquiry
from .wording import worded

__all__ = ["Candidate", "Diagnosis", "Difference", "Inquiry", "Remainder", "worded"]
