"""A simulated library as FASTQ files, or as the BAM file that an aligner would make of it."""

import struct
from typing import Any

import numpy as np
import pysam

from veloflow.files import PathLike, replacing
from veloflow.reads.fastq import create_gzip
from veloflow.simulation.reads_genome import BASES
from veloflow.simulation.reads_library import READ_LENGTH, Library, Reads

# The four quality scores of a NovaSeq, and how often each comes.
QUALITIES = {37: 0.92, 25: 0.05, 11: 0.029, 2: 0.001}
PATTERNS = 4096
DIGITS = np.array([list(b"%04d" % number) for number in range(10_000)], np.uint8)


def _side_by_side(rows: int, *fields: Any) -> np.ndarray:
    """Rows of bytes from constants, matrices of bytes, and vectors of little-endian numbers."""
    return np.hstack(
        [
            np.broadcast_to(np.frombuffer(field, np.uint8), (rows, len(field)))
            if isinstance(field, bytes)
            else field[:, None].view(np.uint8)
            if field.ndim == 1
            else field
            for field in fields
        ]
    )


def _names(first: int, count: int) -> np.ndarray:
    number = np.arange(first, first + count)
    return np.hstack([DIGITS[number // 10**power % 10_000] for power in (8, 4, 0)])


def _qualities(rng: np.random.Generator, count: int) -> np.ndarray:
    scores = np.array(list(QUALITIES), np.uint8)
    patterns = rng.choice(scores, (PATTERNS, READ_LENGTH), p=list(QUALITIES.values()))
    return patterns[rng.integers(PATTERNS, size=count)]


def _barcodes(library: Library) -> np.ndarray:
    return np.array(library.barcodes, "S")[:, None].view(np.uint8)


def write_fastq(library: Library, first: PathLike, second: PathLike) -> None:
    """Gzipped and shuffled: read 1 is the barcode and the UMI, and read 2 the cDNA."""
    rng, tags, cdna = np.random.default_rng(library.seed), [], []
    for reads in library.reads():
        tags.append(np.hstack([_barcodes(library)[reads.cell], BASES[reads.umi]]))
        cdna.append(BASES[np.where(reads.reverse[:, None], 3 - reads.bases[:, ::-1], reads.bases)])
    count = sum(map(len, tags))
    order, names = rng.permutation(count), _names(0, count)
    for path, parts in ((first, tags), (second, cdna)):
        bases = np.vstack(parts)[order]
        scores = _qualities(rng, count)[:, : bases.shape[1]] + 33
        records = _side_by_side(count, b"@", names, b"\n", bases, b"\n+\n", scores, b"\n")
        with replacing(path) as partial, create_gzip(partial) as file:
            file.write(records.tobytes())


def write_bam(library: Library, path: PathLike) -> int:
    """Sorted and indexed, with Cell Ranger's barcode tags. Returns the number of reads.

    The records are laid out as arrays: building them one by one would take many times longer.
    """
    lengths, rng, done = library.genome.lengths, np.random.default_rng(library.seed), 0
    text = "@HD\tVN:1.4\tSO:coordinate\n"
    text += "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in lengths.items())
    with replacing(path) as partial, create_gzip(partial) as file:
        file.write(
            b"BAM\1" + struct.pack(f"<i{len(text)}si", len(text), text.encode(), len(lengths))
        )
        for name, length in lengths.items():
            file.write(struct.pack(f"<i{len(name) + 1}si", len(name) + 1, name.encode(), length))
        for reads in library.reads():
            file.write(_records(reads, _barcodes(library), done, rng).tobytes())
            done += len(reads.cell)
    pysam.index(str(path))
    return done


def _records(
    reads: Reads, barcodes: np.ndarray, first: int, rng: np.random.Generator
) -> np.ndarray:
    """All have one size: the name is padded by as much as the CIGAR is short of three steps."""
    count, mapped = len(reads.cell), reads.contig >= 0
    steps = np.where(reads.gap > 0, 3, int(mapped))
    cigar = [reads.before_gap << 4, reads.gap << 4 | 3, (READ_LENGTH - reads.before_gap) << 4]
    cigar_bytes = _side_by_side(count, *(step.astype("<u4") for step in cigar))
    names = _names(first, count)
    name_and_cigar = _side_by_side(count, b"read", names, b"\0", cigar_bytes)
    for short in (0, 1):
        rows = steps == short
        padded = b"read" + b"0" * 4 * (3 - short), names[rows], b"\0"
        name_and_cigar[rows] = _side_by_side(rows.sum(), *padded, cigar_bytes[rows, : 4 * short])
    barcode, umi = barcodes[reads.cell], BASES[reads.umi]
    nibbles = np.left_shift(1, reads.bases, dtype=np.uint8)
    fields = [
        struct.pack("<i", reads.contig),
        reads.position.astype("<i4"),
        (name_and_cigar.shape[1] - 4 * steps).astype("u1"),
        bytes([255 * mapped]),
        _bins(reads.position, reads.position + reads.gap + (READ_LENGTH - 1) * mapped),
        steps.astype("<u2"),
        (16 * reads.reverse + 4 * (not mapped)).astype("<u2"),
        struct.pack("<4i", READ_LENGTH, -1, -1, 0),
        name_and_cigar,
        nibbles[:, ::2] << 4 | nibbles[:, 1::2],
        _qualities(rng, count),
        b"NHC%cHIC%cASC\x58nMC\0RGZsimulated:0:1:flowcell:1\0" % (mapped, mapped),
        *(b"CRZ", barcode, b"\0CYZ" + b"F" * barcode.shape[1], b"\0CBZ", barcode, b"-1\0"),
        *(b"URZ", umi, b"\0UYZ" + b"F" * umi.shape[1], b"\0UBZ", umi, b"\0"),
    ]
    records = _side_by_side(count, bytes(4), *fields)
    records[:, :4] = list(struct.pack("<i", records.shape[1] - 4))
    return records


def _bins(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The smallest bin of the BAM index that holds each read."""
    bins = np.zeros(len(first), np.int64)
    for level, shift in enumerate(range(26, 13, -3), 1):
        within = first >> shift == last >> shift
        bins[within] = (8**level - 1) // 7 + (first[within] >> shift)
    return bins.astype("<u2")
