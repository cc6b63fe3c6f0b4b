"""Small read files, written the plain way, and comparisons with the truth."""

import gzip

import numpy as np
import pysam

from veloflow.reads.routes import Route


def write_exons(path, transcripts):
    """`transcripts` lists (gene, contig, strand, exons)."""
    path.write_text(
        "".join(
            f'{contig}\t.\texon\t{a}\t{b}\t.\t{strand}\t.\tgene_id "{gene}"; transcript_id {n};\n'
            for n, (gene, contig, strand, exons) in enumerate(transcripts)
            for a, b in exons
        )
    )
    return path


def write_alignments(path, reads, lengths, index=True):
    """`reads` lists (contig, 1-based position, CIGAR, flag, tags)."""
    # Without a version, and with an id twice: against the standard, but met in practice.
    text = "@HD\tSO:coordinate\n" + "".join(f"@SQ\tSN:{n}\tLN:{v}\n" for n, v in lengths.items())
    header = pysam.AlignmentHeader.from_text(text + "@PG\tID:STAR\n" * 2)
    with pysam.AlignmentFile(path, "wb", header=header) as file:
        for contig, position, cigar, flag, tags in sorted(
            reads, key=lambda read: (list(lengths).index(read[0]), read[1])
        ):
            read = pysam.AlignedSegment(file.header)
            read.query_name, read.flag, read.cigarstring = "read", flag, cigar
            read.reference_name, read.reference_start = contig, position - 1
            read.mapping_quality = 255 if tags.get("NH", 1) == 1 or "MM" in tags else 3
            read.set_tags(list(tags.items()))
            file.write(read)
    if index:
        pysam.index(str(path))
    return path


def rewrite_bam(source, target, change):
    """A copy without an index, with `change` applied to each read."""
    with pysam.AlignmentFile(source) as old, pysam.AlignmentFile(target, "wb0", old) as new:
        for read in old:
            change(read)
            new.write(read)
    return target


def shift_gtf(source, target, by):
    rows = [line.split("\t") for line in source.read_text().splitlines(keepends=True)]
    moved = [[*row[:3], str(int(row[3]) + by), str(int(row[4]) + by), *row[5:]] for row in rows]
    target.write_text("".join(map("\t".join, moved)))
    return target


def read_sequences(path):
    with pysam.FastxFile(str(path)) as file:
        return [read.sequence for read in file]


def write_sequences(path, sequences, name="read", comment=""):
    text = "".join(
        f"@{name}{n}{comment}\n{s}\n+\n{'F' * len(s)}\n" for n, s in enumerate(sequences)
    )
    path.write_bytes(gzip.compress(text.encode(), 1) if path.suffix == ".gz" else text.encode())
    return path


def random_sequences(count, length, seed=0):
    return ["".join(row) for row in np.random.default_rng(seed).choice([*"ACGT"], (count, length))]


def count(scratch, threads=1, **arguments):
    return Route(name="a", **arguments).count(scratch, threads)


def assert_close_to(counts, truth, tolerance=0.01):
    """The same cells, and few molecules amiss: some UMIs collide, and some reads have errors."""
    assert sorted(counts.obs_names) == sorted(truth.obs_names)
    for layer in ("spliced", "unspliced"):
        found = counts[truth.obs_names, truth.var_names].layers[layer]
        assert abs(found - truth.layers[layer]).sum() <= tolerance * truth.layers[layer].sum()
