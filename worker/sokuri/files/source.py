"""A file or standard input, gzipped or not, as a stream of UTF-8 lines."""

import codecs
import re
import select
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from os import fstat
from pathlib import Path
from typing import BinaryIO, cast

from sokuri.errors import SokuriError

LINE_BYTES = 16_000_000
_CHUNK_BYTES = 1 << 19
_SAMPLE_BYTES = 4096
_PIPE_SECONDS = 0.1
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_INSIDE_A_CHARACTER = bytes(range(0x41, 0x100))  # no lower byte continues one in UTF-8 or CP949

# An unreadable byte stays unreadable in the UTF-8 that we pass on, so it costs only its own row.
codecs.register_error("sokuri.mark", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))
_MARK = re.compile("[\udc80-\udcff]")
UNREADABLE = "some bytes are not text in the file's encoding. If many rows say so, use --encoding"


def is_readable(text: str) -> bool:
    """False if the bytes that `text` came from were damaged."""
    return _MARK.search(text) is None


class Source:
    """An open input. Look at `magic` and `head` freely, then take one of its streams, once."""

    def __init__(self, file: BinaryIO, name: str, encoding: str | None = None) -> None:
        self.name = name
        self.size: int | None = None
        self.position = 0
        self.is_drained = False
        """True when the next of `lines()` may have to wait for a pipe."""
        self._file = file
        self._encoding = encoding
        self._is_pipe = False
        if _has_descriptor(file):
            status = fstat(file.fileno())
            self._is_pipe = not stat.S_ISREG(status.st_mode)
            self.size = None if self._is_pipe else status.st_size
        first, self.binary = _peek(iter(self._read, b""))
        if first.startswith(b"\x1f\x8b"):
            first, self.binary = _peek(self._gunzip(self.binary))
        self.magic = first[:8]

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def head(self) -> str:
        """The start of the text: what a pipe has sent so far, at most 64 KB."""
        return self._text[0][: 1 << 16].decode(errors="replace")

    def chunks(self) -> Iterator[bytes]:
        """UTF-8 with no byte-order mark and only `\\n` for line ends, cut anywhere."""
        return self._text[1]

    def blocks(self) -> Iterator[tuple[int, list[bytes]]]:
        """Whole lines without their ends, many at a time, after the first one's number."""
        number, rest = 1, b""
        for chunk in self.chunks():
            lines = chunk.split(b"\n")
            lines[0] = rest + lines[0]
            if len(lines[0]) > LINE_BYTES:
                raise SokuriError(f"{self.name} line {number}: longer than {LINE_BYTES:,} bytes")
            rest = lines.pop()
            if lines:
                yield number, lines
                number += len(lines)
        if rest:
            yield number, [rest]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number. Check what is made of it with `is_readable`."""
        for first, block in self.blocks():
            last = first + len(block) - (1 if block[-1] else 2)
            for number, line in enumerate(block, first):
                self.is_drained = number >= last
                yield number, line.decode(errors="surrogateescape")

    @cached_property
    def _text(self) -> tuple[bytes, Iterator[bytes]]:
        return _peek(_tidied(_as_utf8(self.binary, self._encoding)))

    def _read(self) -> bytes:
        """A full chunk, or what a pipe sends within a moment of its first byte."""
        chunk = self._file.read(_CHUNK_BYTES)
        deadline = time.monotonic() + _PIPE_SECONDS
        while self._is_pipe and 0 < len(chunk) < _CHUNK_BYTES:
            wait = deadline - time.monotonic()
            if wait <= 0 or not select.select([self._file], [], [], wait)[0]:
                break
            if not (more := self._file.read(_CHUNK_BYTES)):
                break
            chunk += more
        self.position += len(chunk)
        return chunk

    def _gunzip(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """The gzip module would wait for a full buffer, which holds a slow pipe's lines back."""
        member = zlib.decompressobj(31)
        try:
            for packed in chunks:
                while packed := packed.lstrip(b"\0") if member.eof else packed:
                    if member.eof:
                        member = zlib.decompressobj(31)
                    yield member.decompress(packed, _CHUNK_BYTES)
                    packed = member.unused_data if member.eof else member.unconsumed_tail
            yield member.flush()
        except zlib.error:
            raise SokuriError(f"{self.name}: the gzip data is damaged") from None
        if not member.eof:
            raise SokuriError(f"{self.name}: the gzip file is cut short; copy it again")


@contextmanager
def open_source(path: Path | str, encoding: str | None = None) -> Iterator[Source]:
    """Opens `path`, or standard input for `-`."""
    if str(path) == "-":
        # Unbuffered, so that a read returns what has arrived.
        yield Source(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer), "stdin", encoding)
        return
    try:
        file = Path(path).open("rb", buffering=0)  # noqa: SIM115
    except OSError as error:
        raise SokuriError(f"{path}: {error.strerror}") from None
    with file:
        yield Source(file, str(path), encoding)


def _has_descriptor(file: BinaryIO) -> bool:
    try:
        return file.fileno() >= 0
    except OSError:
        return False


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    first = next(filter(None, chunks), b"")
    return first, chain([first], chunks)


def _as_utf8(chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    if encoding is None:
        for chunk in chunks:
            if not chunk.isascii() and (found := _NOT_ASCII.search(chunk)):
                break
            yield chunk  # the same in UTF-8 and CP949, so it says nothing of the encoding
        else:
            return
        end = found.start() + _SAMPLE_BYTES
        while len(chunk) <= end and b"\n" not in chunk[-2:] and (more := next(chunks, b"")):
            chunk += more
        encoding = _encoding_of(chunk[found.start() : end + 1])
        chunks = chain([chunk], chunks)
    if codecs.lookup(encoding).name == "utf-8":
        yield from chunks
    else:
        for text in codecs.iterdecode(chunks, encoding, "sokuri.mark"):
            yield text.encode(errors="surrogatepass")


def _encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # It refuses a sample that ends inside a character.
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        sample = sample[:2]
    elif len(sample) > _SAMPLE_BYTES:
        sample = sample.rstrip(_INSIDE_A_CHARACTER) or sample[: _SAMPLE_BYTES // 6 * 6]
    # Spam and two-word replies look like noise to it, and "뭐해?" in UTF-8 is also valid CP949. So
    # it scores next to nothing, and what counts is that the whole sample decodes, UTF-8 first.
    match = from_bytes(
        sample,
        steps=1,
        chunk_size=1,
        cp_isolation=["utf_8", "cp949", "utf_16"],
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else "utf_8"


def _tidied(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Drops the byte-order mark, and turns CRLF and CR into LF."""
    first, chunks = _peek(chunks)
    next(chunks)
    after_return = False
    for chunk in filter(None, chain([first.removeprefix(codecs.BOM_UTF8)], chunks)):
        if after_return:
            chunk = chunk.removeprefix(b"\n")
        after_return = chunk.endswith(b"\r")
        yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk
