"""Shows oxbow a BAM file behind a plain header.

oxbow refuses headers that aligners write and samtools reads, such as one with a repeated @PG id.
"""

import io
from collections.abc import Buffer, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

import pysam


def plain_header(lengths: Sequence[int]) -> bytes:
    """A BAM file without reads, whose contigs are named by their numbers."""
    names = [str(number) for number in range(len(lengths))]
    with NamedTemporaryFile() as file:
        pysam.AlignmentFile(
            file.name, "wb", reference_names=names, reference_lengths=list(lengths)
        ).close()
        return file.read()


class BehindHeader(io.RawIOBase):
    """The bytes of `header`, then those of the file."""

    def __init__(self, header: bytes, path: Path) -> None:
        self._header, self._file, self._position = header, path.open("rb"), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position}[whence]
        return self._position

    def readinto(self, buffer: Buffer) -> int:
        within = self._position - len(self._header)
        source = io.BytesIO(self._header) if within < 0 else self._file
        source.seek(self._position if within < 0 else within)
        size = source.readinto(buffer)
        self._position += size
        return size

    def close(self) -> None:
        self._file.close()
        super().close()
