"""sci-RNA-seq3, whose read 1 kallisto cannot cut as it comes.

Read 1 is a ligation barcode of 9 or 10 bases, a linker, a UMI of 8 and an RT barcode of 10. The
PCR well, which is the third part of a cell's identity, is known only from the file.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from veloflow.files import PathLike
from veloflow.reads.fastq import create_gzip, read_records, sequences, write_reads

LINKER = "CAGAGC"


def _mismatches(reads: pa.Array, start: int) -> np.ndarray:
    window = pc.ascii_rpad(pc.utf8_slice_codeunits(reads, start, start + len(LINKER)), len(LINKER))
    bases = np.frombuffer(window.buffers()[2], np.uint8, len(reads) * len(LINKER))
    linker = np.frombuffer(LINKER.encode(), np.uint8)
    return (bases.reshape(-1, len(LINKER)) != linker).sum(axis=1)  # type: ignore[no-any-return]


def linker_rate(reads: pa.Array) -> float:
    return float(np.mean(np.minimum(_mismatches(reads, 9), _mismatches(reads, 10)) <= 1))


def wells(first_names: list[str]) -> list[int]:
    """Each row's PCR well. Rows whose reads have one sample index are lanes of one well."""
    indexes = [re.search(r"\s\d:[YN]:\d+:([ACGTN+]+)$", name) for name in first_names]
    keys = [index[1] if index else str(row) for row, index in enumerate(indexes)]
    return [keys.index(key) for key in keys]


def write_padded(source: PathLike, target: PathLike) -> None:
    """Read 1 with a G after each 9-base barcode, so that all parts have fixed places."""
    with create_gzip(target) as file:
        for records in read_records(source):
            reads = sequences(records)
            short = _mismatches(reads, 9) < _mismatches(reads, 10)
            padded = pc.if_else(short, pc.binary_replace_slice(reads, 9, 9, "G"), reads)
            write_reads(file, padded)
