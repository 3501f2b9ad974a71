"""A placement's misses as problems. Only a refusal loads this."""

from collections.abc import Iterator

from ..placing import Placement
from ..placing.explain import Inquiry, worded
from ..values.errors import Problem
from ..values.remedies import Remedy, Voice
from ..values.text import has_raw_bytes


def problems_of(
    placement: Placement, voice: Voice, strict: bool, explained: int
) -> Iterator[Problem]:
    """One for each miss, with no operation or path yet. The first few are `explained`."""
    inquiry = Inquiry(placement, voice, strict) if explained else None
    for k, (n, miss) in enumerate(sorted(placement.misses.items())):
        problem = Problem(miss.code, miss.message, hunk=n, remedy=miss.remedy)
        if inquiry and k < explained:
            diagnosis = inquiry.diagnose(n)
            recovery = worded(inquiry.page, diagnosis, voice)
            if recovery and has_raw_bytes(placement.source.text):
                recovery += f"\nThe file is not UTF-8: {Remedy('name_encoding').words(voice)}."
            problem = problem._replace(recovery=recovery, file_lines=diagnosis.file_lines)
        yield problem
