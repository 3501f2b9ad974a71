"""The paths that a missing one may have been meant for."""

from collections.abc import Iterable

from rapidfuzz import fuzz


def similar_paths(missing: str, paths: Iterable[str]) -> list[str]:
    """Up to three paths with a like name, the likeliest first."""
    missing = missing.replace("\\", "/").lower()[-300:]
    name = missing.rpartition("/")[2]
    scored = []
    for path in paths:
        if score := fuzz.ratio(name, path.rpartition("/")[2].lower(), score_cutoff=75):
            scored.append((2 * score + fuzz.ratio(missing, path.lower()), path))
    scored.sort(key=lambda pair: (-pair[0], pair[1]))
    return [path for score, path in scored[:3] if score >= scored[0][0] - 20]
