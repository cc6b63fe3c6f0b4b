"""A BAM file's reads as FASTQ again, for kb to map anew."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.bam import (
    NOT_PRIMARY,
    REVERSE,
    SAMPLED_READS,
    Bam,
    check_tags,
    is_first_mate,
    is_tagged,
)
from veloflow.reads.cells import check_barcodes
from veloflow.reads.chemistry import Chemistry, from_string
from veloflow.reads.fastq import create_gzip, reverse_complement, write_reads
from veloflow.reads.fastq_check import CheckedFastq

FIELDS = ("flag", "seq")
LONGEST_BARCODE = 32


def check_for_kb(bam: Bam, barcodes: PathLike | None) -> Chemistry:
    """The layout of the reads to be written, or a refusal of tags that kb could not take."""
    places = [(n, size * k // 8) for n, size in enumerate(bam.lengths.values()) for k in range(8)]
    sample = bam.sample(bam.parts(places[:256]), FIELDS)
    check_tags(bam, sample)
    tagged = sample.filter(is_tagged(sample))
    check_barcodes(tagged["barcode"].to_pandas(), barcodes)
    bases = _bases(tagged["barcode"])
    fits = pc.match_substring_regex(bases, f"^[ACGTN]{{1,{LONGEST_BARCODE}}}$")
    lengths = [pc.binary_length(tag).unique() for tag in (bases, tagged["umi"])]
    if not pc.all(fits).as_py() or max(map(len, lengths)) > 1:
        raise InputError(
            f"{bam.path} has barcodes or UMIs that kb cannot take: they must be plain bases of one "
            "length, from one library. Set reads.bam_counter: veloflow."
        )
    barcode, umi = (length[0].as_py() for length in lengths)
    return from_string(bam.chemistry, f"0,0,{barcode}:0,{barcode},{barcode + umi}:1,0,0")


def _bases(barcodes: pa.Array) -> pa.Array:
    return pc.replace_substring(pc.replace_substring(barcodes, "-1", ""), "_", "")


def bam_to_fastq(bam: Bam, folder: PathLike, barcodes: PathLike | None = None) -> CheckedFastq:
    """Writes each read once, as it was sequenced, with the aligner's corrected barcode and UMI."""
    chemistry = check_for_kb(bam, barcodes)
    paths: list[PathLike] = [Path(folder, f"R{n}.fastq.gz") for n in (1, 2)]
    rng, records = np.random.default_rng(0), 0
    # The first reads of a sorted file lie in a few genes, so the sample is drawn from all of it.
    sample, lots = pa.array([], pa.string()), np.zeros(0)
    with create_gzip(paths[0]) as first, create_gzip(paths[1]) as second:
        for batch in bam.batches(bam.parts([])[0], FIELDS):
            records += len(batch)
            flag = batch["flag"].to_numpy()
            reads = batch.filter(
                is_tagged(batch) & (flag & NOT_PRIMARY == 0) & ~is_first_mate(flag)
            )
            stored = reads["seq"].fill_null("N")
            turned = reads["flag"].to_numpy() & REVERSE > 0
            cdna = pc.if_else(turned, reverse_complement(stored), stored)
            tags = pc.binary_join_element_wise(_bases(reads["barcode"]), reads["umi"], "")
            write_reads(first, tags)
            write_reads(second, cdna)
            lots = np.r_[lots, rng.random(len(cdna))]
            drawn = np.argpartition(lots, min(SAMPLED_READS, len(lots)) - 1)[:SAMPLED_READS]
            sample, lots = pa.concat_arrays([sample, cdna]).take(drawn), lots[drawn]
    bam.check_complete(records)
    return CheckedFastq(chemistry, [paths], [""], sample, [], str(bam.path), corrected=True)
