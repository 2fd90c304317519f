"""Inflates compressed requests.

gRPC would inflate every call as it arrives, so that a few megabytes on the wire could take
gigabytes. The gateway turns that off. gRPC then does not say which requests are compressed, but
their first bytes do.
"""

import zlib

# No message starts as gzip does. One that starts as deflate does would still fail its checksum.
_STARTS = (b"\x1f\x8b", b"\x78")
_GZIP_OR_DEFLATE = zlib.MAX_WBITS | 32


def may_be_compressed(payload: bytes) -> bool:
    return payload.startswith(_STARTS)


def inflate(payload: bytes, most: int) -> bytes:
    """The message in a payload, compressed or not. Inflating stops one byte past `most`."""
    inflater = zlib.decompressobj(_GZIP_OR_DEFLATE)
    try:
        message = inflater.decompress(payload, most + 1)
    except zlib.error:
        return payload
    is_whole = inflater.eof and not inflater.unused_data
    return message if is_whole or len(message) > most else payload
