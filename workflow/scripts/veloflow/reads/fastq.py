"""Reading, verifying and writing FASTQ files."""

from collections.abc import Iterator
from typing import BinaryIO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pysam

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.lines import as_bytes, read_lines

_COMPLEMENT = np.frombuffer(bytes.maketrans(b"ACGT", b"TGCA"), np.uint8)


def read_records(path: PathLike) -> Iterator[pa.Array]:
    """Blocks of lines, four to a read. Refuses a file that is cut short or is not FASTQ."""
    reads, blank = 0, False
    for lines in read_lines(path, group=4):
        offsets, text = as_bytes(lines)
        lengths = np.diff(offsets)
        # Empty lines may end the file.
        filled = np.flatnonzero(text[offsets[:-1]] > ord(" "))
        count = filled[-1] // 4 + 1 if len(filled) else 0
        whole = min(count, len(lines) // 4)
        first, length = (v[: 4 * whole].reshape(-1, 4) for v in (text[offsets[:-1]], lengths))
        # The last line of a file may lack the carriage return of the others.
        missing = length[:, 1] - length[:, 3] - (text[offsets[2 : 4 * whole : 4] - 2] == ord("\r"))
        good = (first[:, 0] == ord("@")) & (first[:, 2] == ord("+")) & (missing <= 0)
        if whole < count or not good.all() or (blank and count):
            raise InputError(
                f"{path} is truncated or is not FASTQ: read {reads + good.cumprod().sum() + 1:,} "
                "is not whole. Copy it again; a gzipped file's name must end in .gz."
            )
        reads, blank = reads + whole, 4 * whole < len(lines)
        if whole:
            yield lines[: 4 * whole]
    if not reads:
        raise InputError(f"{path} holds no reads. Copy it again, or take it off the sample sheet.")


def sequences(records: pa.Array) -> pa.Array:
    return pc.ascii_rtrim_whitespace(records.take(np.arange(1, len(records), 4)))


def read_head(path: PathLike, reads: int) -> tuple[str, pa.Array]:
    """The first read's name line, and the first sequences."""
    name, blocks = "", []
    for records in read_records(path):
        name = name or records[0].cast(pa.binary()).as_py().decode("ascii", "replace").strip()
        blocks.append(sequences(records))
        if sum(map(len, blocks)) >= reads:
            break
    return name, pa.concat_arrays(blocks)[:reads]


def count_records(path: PathLike) -> int:
    """Reads the whole file, since kallisto takes a truncated one for a short one."""
    return sum(len(records) // 4 for records in read_records(path))


def reverse_complement(reads: pa.Array) -> pa.Array:
    offsets, text = as_bytes(pc.ascii_reverse(reads))
    buffers = pa.py_buffer(offsets), pa.py_buffer(_COMPLEMENT[text])
    return pa.StringArray.from_buffers(len(reads), *buffers)


def create_gzip(path: PathLike) -> BinaryIO:
    """A file to write to, in the BGZF form of gzip at its fastest level."""
    return cast(BinaryIO, pysam.BGZFile(str(path), "wb1", None))  # type: ignore[arg-type]


def write_reads(file: BinaryIO, reads: pa.Array) -> None:
    """kallisto uses neither names nor qualities, so the bases stand in for the qualities."""
    offsets, text = as_bytes(
        pc.binary_join_element_wise("@read\n", reads, "\n+\n", reads, "\n", "")
    )
    file.write(text[: offsets[-1]].tobytes())
