"""From what a caller sent to a parsed patch."""

from ..formats import parse
from ..values.errors import refusal
from ..values.options import Options
from ..values.patch import Patch
from ..values.remedies import Remedy
from ..values.text import codec_of, has_raw_bytes

LARGEST_PATCH = 64 << 20


def read_patch(patch: str | bytes, options: Options) -> Patch:
    """Check a patch's size, decode it and parse it."""
    check_length(len(patch), options)
    if isinstance(patch, bytes):
        data, encoding = patch, options.get("encoding")
        try:
            patch = data.decode(codec_of(data), "surrogateescape")
            # Models write UTF-8 whatever the files hold; a diff tool copies the files' own bytes.
            if encoding and has_raw_bytes(patch):
                patch = data.decode(encoding, "surrogateescape")
        except UnicodeError as error:
            raise refusal("encoding", f"the patch cannot be decoded: {error}") from None
    return parse(patch, strict=options.get("strict", False), strip=options.get("strip"))


def check_length(length: int, options: Options) -> None:
    if length > (limit := options.get("max_bytes") or LARGEST_PATCH):
        message = f"the patch is over the limit of {limit} bytes"
        raise refusal("too_large", message, remedy=Remedy("raise_limit"))
