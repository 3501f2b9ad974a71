"""Keeping a refused patch, and joining it with the answers to its failures.

kept      what is stored, and whether storing it would save any typing
stakes    the files that it would destroy, which must not have changed
units     a change with the guides that lead to it, which is what fails and what answers
parting   which guides are answers by themselves
pairing   which answers belong to which failed units
sections  one kept operation, and what an answer makes of it
opening   the sections as they stand today, before any is answered
answers   the sections of the resume, from which each failure takes its own
joining   the whole patch, or a refusal that names what is unanswered
"""

from .joining import join
from .kept import Kept, keep
from .version_1 import kept_in_version_1

__all__ = ["Kept", "join", "keep", "kept_in_version_1"]
