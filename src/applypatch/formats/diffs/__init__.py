"""Unified diffs, as git, diff, svn and hg write them, and as models imitate them."""

from .header import starts_diff
from .section import Diffs, read_as_body

__all__ = ["Diffs", "read_as_body", "starts_diff"]
