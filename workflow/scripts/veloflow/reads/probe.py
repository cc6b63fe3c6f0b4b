"""Maps a sample of cDNA reads on both strands, to find the strand before the long job."""

import struct
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from veloflow.errors import InputError
from veloflow.reads.evidence import clear_strand, decide_strand, require_unspliced
from veloflow.reads.fastq import create_gzip, reverse_complement, write_reads
from veloflow.reads.kb import run_kallisto
from veloflow.reads.matrices import read_names, read_rows

WHOLE_GENOME_GENES = 5000
FEWEST_FOR_JUNCTIONS = 2000
LEAST_JUNCTION_SHARE = 0.002
_RECORD = np.dtype([("barcode", "<u8"), ("umi", "<u8"), ("targets", "<i4"), ("rest", "V12")])


def _map_both_ways(cdna: pa.Array, work: Path, threads: int) -> np.ndarray:
    """Reads by strand (forward, reverse), by mature target (no, yes), by nascent target."""
    # Loading the index is the cost, so one run maps the reads and their reverse complements,
    # which a made-up barcode tells apart.
    with create_gzip(work / "probe.fastq.gz") as file:
        for barcode, reads in (("AAAA", cdna), ("CCCC", reverse_complement(cdna))):
            write_reads(file, pc.binary_join_element_wise(barcode, reads, ""))
    options = ["-i", "index/index.idx", "-x", "0,0,2:0,2,4:0,4,0", "--fr-stranded", "-t", threads]
    command = ["bus", *options, "-o", "probe", "probe.fastq.gz"]
    run_kallisto(command, work, ["probe/run_info.json"])

    bus = (work / "probe/output.bus").read_bytes()
    (comment_length,) = struct.unpack_from("<I", bus, 16)
    records = np.frombuffer(bus, _RECORD, offset=20 + comment_length)
    nascent_names = set(read_names(work / "index", "nascent.txt"))
    nascent = [name in nascent_names for name in read_names(work / "probe", "transcripts.txt")]
    rows = read_rows(work / "probe", "matrix.ec")
    tally = np.zeros((2, 2, 2), int)
    for reverse in (False, True):
        targets = records["targets"][(records["barcode"] > 0) == reverse]
        for row, reads in zip(*np.unique(targets, return_counts=True), strict=True):
            kinds = {nascent[int(target)] for target in rows[row][1].split(",")}
            tally[int(reverse), int(False in kinds), int(True in kinds)] += reads
    return tally


def probe_library(
    cdna: pa.Array, work: Path, source: object, *, strand: str, least_rate: float, threads: int
) -> tuple[str, list[str]]:
    """The strand to count with, and notes for the report. Refuses a library that cannot serve."""
    tally = _map_both_ways(cdna, work, threads)
    rate = min(tally.sum() / len(cdna), 1)
    forward, reverse = tally[:, 1].sum(axis=1).tolist()
    if rate < least_rate or not rate:
        genes = len(read_names(work / "index", "nascent.txt"))
        if genes >= WHOLE_GENOME_GENES or not rate:
            raise InputError(
                f"Only {rate:.1%} of the reads sampled from {source} map. Is the reference of "
                "another species, or this not a gene expression library? If the rate is as "
                "expected, lower reads.min_mapping_rate."
            )
        # Most of what maps then comes from repeats in genes that the reference lacks.
        strand = (clear_strand(forward, reverse) or "forward") if strand == "auto" else strand
        return strand, [
            f"Only {rate:.1%} of the reads map to this reference of {genes} genes: too few to be "
            f"sure of the strand ({strand}), or that the GTF fits the genome."
        ]
    both = tally.sum(axis=0)
    require_unspliced(both[0, 1], both.sum(), source)
    if both.sum() >= FEWEST_FOR_JUNCTIONS and both[1, 0] < LEAST_JUNCTION_SHARE * both.sum():
        raise InputError(
            f"Of {both.sum():,} mapped reads sampled from {source}, only {both[1, 0]} join two "
            "exons. The GTF is of another genome build than the FASTA: give the two of one build."
        )
    return decide_strand(forward, reverse, strand, source), []
