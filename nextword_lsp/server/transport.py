"""Splitting a byte stream into LSP messages."""

import re
import sys
from collections.abc import Callable, Iterator
from typing import BinaryIO

MAX_MESSAGE_BYTES = 128_000_000
# Searched for, not matched at an offset, so that the stream resynchronizes after a malformed message.
_HEADER = re.compile(
    rb"content-length:[ \t]*(\d{1,30})[ \t]*\r?\n(?:[^\r\n]{1,200}\r?\n){0,8}\r?\n", re.IGNORECASE
)
_MAX_HEADER_BYTES = 2000


def read_batches(
    read: Callable[[int], bytes | None], on_oversized: Callable[[], None]
) -> Iterator[list[bytes]]:
    """After each `read` that completes any messages, yield their bodies. Stops at the end of the input."""
    buffer = bytearray()
    while data := read(1 << 16):
        buffer += data
        bodies, start = [], 0
        while header := _HEADER.search(buffer, start):
            end = header.end() + int(header[1])
            if int(header[1]) > MAX_MESSAGE_BYTES:
                on_oversized()
                start = header.end()
            elif end <= len(buffer):
                bodies.append(bytes(buffer[header.end() : end]))
                start = end
            else:
                start = header.start()
                break
        else:
            start = max(start, len(buffer) - _MAX_HEADER_BYTES)
        del buffer[:start]
        if bodies:
            yield bodies


if sys.platform == "win32":
    from _winapi import PeekNamedPipe
    from msvcrt import get_osfhandle

    def has_input(stream: BinaryIO) -> bool:
        """Whether reading an unbuffered pipe would return at once."""
        try:
            return bool(PeekNamedPipe(get_osfhandle(stream.fileno()))[0])
        except OSError:
            return True
else:
    from select import select

    def has_input(stream: BinaryIO) -> bool:
        """Whether reading an unbuffered pipe would return at once."""
        return bool(select([stream], [], [], 0)[0])


def encode_frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
