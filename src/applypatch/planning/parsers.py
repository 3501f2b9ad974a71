"""A parser for each language that we check. Each is imported when a file needs it."""

import sys
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from ..values.text import BOM

Fault = tuple[int, str]  # the line, and what is wrong there
Check = Callable[[str], Fault | None]

_DEFINITIONS = ("\ndef ", "\nclass ", "\nasync def ", "\n@")
_FAR = 50_000  # characters

# Suffix: the tree-sitter package, and its function that gives the grammar.
_GRAMMARS = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), ("javascript", "language")),
    **dict.fromkeys(("ts", "mts", "cts"), ("typescript", "language_typescript")),
    **dict.fromkeys(("c", "h"), ("c", "language")),
    "tsx": ("typescript", "language_tsx"),
    "go": ("go", "language"),
    "rs": ("rust", "language"),
    "java": ("java", "language"),
}


def check_for(path: str) -> Check | None:
    _, dot, suffix = path.rpartition(".")
    if dot and suffix in _GRAMMARS:
        return _tree_sitter(*_GRAMMARS[suffix])
    return {"py": python, "pyi": python, "json": _json, "toml": _toml}.get(suffix) if dot else None


def python(text: str) -> Fault | None:
    import symtable
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            # This parses without building the tree as Python objects, which takes longer.
            symtable.symtable(_without_raw_bytes(text), "<patched>", "exec")
    except SyntaxError as error:
        return error.lineno or 1, f"{error.msg} (Python 3.{sys.version_info.minor})"
    except (ValueError, RecursionError, MemoryError):
        return 1, "Python cannot read it"
    return None


def python_parses_around(text: str, spans: list[tuple[int, int]]) -> bool:
    """Whether the top-level definitions that hold `spans` parse. Then the edits broke nothing.

    False decides nothing: the whole file must be parsed, which takes far longer.
    """
    regions: list[tuple[int, int]] = []
    for start, end in spans:
        floor = regions[-1][1] if regions else 0
        if end >= floor:
            top = max(text.rfind(word, max(floor - 1, 0), start) + 1 for word in _DEFINITIONS[:3])
            ends = (text.find(word, end, end + _FAR) + 1 for word in _DEFINITIONS)
            bottom = min(filter(None, ends), default=len(text))
            if top <= floor and regions:
                top = regions.pop()[0]
            regions.append((top, bottom))
    # A cut inside a long string would show as an odd number of its quotes.
    cuts = [0, *(at for region in regions for at in region), len(text)]
    for quotes in ('"""', "'''"):
        if any(text.count(quotes, a, b) % 2 for a, b in pairwise(cuts)):
            return False
    return not python("".join([text[top:bottom] for top, bottom in regions]).removeprefix(BOM))


def _json(text: str) -> Fault | None:
    import json

    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        return error.lineno, error.msg
    except RecursionError:
        return 1, "it is nested too deeply"
    return None


def _toml(text: str) -> Fault | None:
    import re
    import tomllib

    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        why, _, where = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", where)
        return int(found[1]) if found else text.count("\n"), why
    return None


@cache
def _tree_sitter(name: str, function: str) -> Check | None:
    from importlib import import_module

    try:
        grammar = import_module(f"tree_sitter_{name}")
        import tree_sitter
    except ImportError:  # the `syntax` extra is not installed
        return None
    language = tree_sitter.Language(getattr(grammar, function)())

    def check(text: str) -> Fault | None:
        node = tree_sitter.Parser(language).parse(text.encode(errors="replace")).root_node
        if not node.has_error:
            return None
        while child := next((child for child in node.children if child.has_error), None):
            node = child
        why = f"missing {node.type}" if node.is_missing else "unexpected text"
        return node.start_point[0] + 1, why

    return check


def _without_raw_bytes(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()
