"""sci-RNA-seq3, whose read 1 kallisto cannot cut as it comes.

Read 1 is a ligation barcode of 9 or 10 bases, a linker, a UMI of 8 and an RT barcode of 10. The
PCR well, which is the third part of a cell's identity, is known only from the file.
"""

import re
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.fastq import create_gzip, read_records, sequences, write_reads

LINKER = "CAGAGC"
READ_LENGTH = 34
# Doubled, so that correcting one base never moves a cell to another well.
WELL_CODES = ["".join(code) * 2 for code in product("ACGT", repeat=5)]


def _mismatches(reads: pa.Array, start: int) -> np.ndarray:
    window = pc.ascii_rpad(pc.utf8_slice_codeunits(reads, start, start + len(LINKER)), len(LINKER))
    bases = np.frombuffer(window.buffers()[2], np.uint8, len(reads) * len(LINKER))
    linker = np.frombuffer(LINKER.encode(), np.uint8)
    return (bases.reshape(-1, len(LINKER)) != linker).sum(axis=1)  # type: ignore[no-any-return]


def linker_rate(reads: pa.Array) -> float:
    return float(np.mean(np.minimum(_mismatches(reads, 9), _mismatches(reads, 10)) <= 1))


def well_codes(first_names: list[str]) -> list[str]:
    """Bases to add to each lane's barcodes. Lanes with one sample index are one well."""
    indexes = [re.search(r"\s\d:[YN]:\d+:([ACGTN+]+)$", name) for name in first_names]
    wells = [index[1] if index else str(lane) for lane, index in enumerate(indexes)]
    distinct = list(dict.fromkeys(wells))
    if len(distinct) > len(WELL_CODES):
        raise InputError(f"A sample can hold {len(WELL_CODES)} PCR wells. Split it into several.")
    return [WELL_CODES[distinct.index(well)] if len(distinct) > 1 else "" for well in wells]


def write_padded(source: PathLike, target: PathLike, well: str) -> None:
    """Read 1 with a G after each 9-base barcode, so that all parts have fixed places."""
    with create_gzip(target) as file:
        for records in read_records(source):
            reads = sequences(records)
            short = _mismatches(reads, 9) < _mismatches(reads, 10)
            padded = pc.if_else(short, pc.binary_replace_slice(reads, 9, 9, "G"), reads)
            fixed = pc.ascii_rpad(pc.utf8_slice_codeunits(padded, 0, READ_LENGTH), READ_LENGTH, "N")
            write_reads(file, pc.binary_join_element_wise(fixed, well, ""))
