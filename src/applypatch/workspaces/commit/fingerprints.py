"""Short stand-ins for a file's bytes, by whichever method a disk has to hand.

crc32, cksum    the sum and the size in decimal, as `cksum` prints them: `3015617425 6`
md5, sha1, ...  the digest in hexadecimal, as `md5sum` prints it
"""

import zlib
from collections.abc import Iterable

from ...values.files import Digest, File, digest_of

Fingerprint = str

METHODS = ("crc32", "cksum", "md5", "sha1", "sha256")


def fingerprint(method: str, chunks: Iterable[bytes]) -> Fingerprint:
    if method == "crc32":
        return from_digest(digest_of(chunks))
    if method == "cksum":
        return _cksum(chunks)
    import hashlib

    digest = hashlib.new(method, usedforsecurity=False)
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def fingerprint_of(method: str, file: File) -> Fingerprint:
    """For a link, it is that of the target's name."""
    return from_digest(file.checksum()) if method == "crc32" else fingerprint(method, file.chunks())


def from_digest(digest: Digest) -> Fingerprint:
    size, crc = digest
    return f"{crc} {size}"


def _cksum(chunks: Iterable[bytes]) -> Fingerprint:
    """POSIX's sum is zlib's with all bits mirrored, over the bytes and then their count."""
    mirror = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
    size, crc = 0, 0xFFFFFFFF
    for chunk in chunks:
        size, crc = size + len(chunk), zlib.crc32(chunk.translate(mirror), crc)
    crc = zlib.crc32(size.to_bytes((size.bit_length() + 7) // 8, "little").translate(mirror), crc)
    return f"{int.from_bytes(crc.to_bytes(4, 'little').translate(mirror), 'big')} {size}"
