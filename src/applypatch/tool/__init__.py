"""The tool as a model sees it: defined once, for every host."""

from ..formats.arguments import ArgumentsParser
from .arguments import patch_from
from .forms import (
    DESCRIPTION,
    GRAMMAR,
    INSTRUCTIONS,
    NAME,
    SCHEMA,
    SKILL_PATH,
    definition,
    render,
)

__all__ = [
    "DESCRIPTION",
    "GRAMMAR",
    "INSTRUCTIONS",
    "NAME",
    "SCHEMA",
    "SKILL_PATH",
    "ArgumentsParser",
    "definition",
    "patch_from",
    "render",
]
