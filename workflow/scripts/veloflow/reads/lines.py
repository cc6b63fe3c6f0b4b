"""Large text files as Arrow arrays of lines, a block at a time."""

import os
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from veloflow.errors import InputError
from veloflow.files import PathLike

BLOCK_BYTES = 1 << 23


def read_lines(path: PathLike, group: int = 1) -> Iterator[pa.Array]:
    """Lines with their line ends. Every block but the last holds whole groups of lines."""
    rest = b""
    try:
        with pa.input_stream(os.fspath(path)) as stream:
            while block := stream.read(BLOCK_BYTES):
                lines, rest = _split(rest + block, group)
                if len(lines):
                    yield lines
    except OSError as error:
        raise InputError(
            f"{path} is truncated or damaged ({error}). Copy or download it again."
        ) from None
    if rest := rest.rstrip():
        yield _split(rest + b"\n", 1)[0]


def _split(text: bytes, group: int) -> tuple[pa.Array, bytes]:
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
    count = len(ends) // group * group
    offsets = np.r_[0, ends[:count]].astype(np.int32)
    lines = pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(text))
    return lines, text[offsets[-1] :]


def as_bytes(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and the characters of an array of strings, without a copy."""
    _, offsets, characters = strings.buffers()
    positions = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return positions, np.frombuffer(characters or b"", np.uint8)
