"""Transcripts and repeats as flat arrays, which the compiled counter searches."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.gtf import (
    Annotation,
    match_contigs,
    merge_intervals,
    place_transcripts,
    read_exon_lines,
)

BIN_BITS = 14
LONGEST_INTRON = 1_000_000
REPEAT_GAP = 5


class Models(NamedTuple):
    """Feature f is [edges[f], edges[f + 1] - 1]: an exon where f is even, else an intron."""

    edges: np.ndarray
    first_edge: np.ndarray  # per model, and one more
    model_of_exon: np.ndarray  # indexed by f // 2
    gene: np.ndarray
    minus: np.ndarray
    contig: np.ndarray
    has_introns: np.ndarray  # per contig
    first_bin: np.ndarray  # per contig, and one more
    bin_offsets: np.ndarray
    bin_models: np.ndarray


class Repeats(NamedTuple):
    """Disjoint sorted intervals, each offset by (2 * contig + minus) << 32."""

    starts: np.ndarray
    ends: np.ndarray


NO_REPEATS = Repeats(np.zeros(0, np.int64), np.zeros(0, np.int64))


def _without_long_introns(exons: pd.DataFrame, minus: np.ndarray) -> pd.DataFrame:
    """Keep of each transcript what lies 3' of its last overlong intron."""
    transcript, start, end = (exons[name].to_numpy() for name in ("transcript", "start", "end"))
    same = np.r_[False, transcript[1:] == transcript[:-1]]
    piece = np.cumsum(same & (start - np.roll(end, 1) - 1 > LONGEST_INTRON))
    firsts = np.flatnonzero(~same)
    wanted = np.where(minus, piece[firsts], piece[np.r_[firsts[1:], len(piece)] - 1])
    return exons[piece == wanted[transcript]]


def build_models(annotation: Annotation, lengths: Mapping[str, int], bam: PathLike) -> Models:
    """The transcripts that lie on the BAM file's contigs, which `lengths` lists in order."""
    contig = pd.Index(list(lengths)).get_indexer(place_transcripts(annotation, lengths, bam))
    minus = annotation.transcripts["minus"].to_numpy()
    exons = _without_long_introns(annotation.exons, minus)
    exons = exons[contig[exons["transcript"]] >= 0]
    model_of_exon, kept = pd.factorize(exons["transcript"].to_numpy())
    edges = np.column_stack([exons["start"], exons["end"] + 1]).ravel().astype(np.int32)
    first_edge = 2 * np.r_[0, np.cumsum(np.bincount(model_of_exon))]
    contig = contig[kept]

    first, last = edges[first_edge[:-1]] >> BIN_BITS, edges[first_edge[1:] - 1] >> BIN_BITS
    bins_per_contig = np.zeros(len(lengths), np.int64)
    np.maximum.at(bins_per_contig, contig, last + 1)
    first_bin = np.r_[0, np.cumsum(bins_per_contig)]
    widths = last - first + 1
    model = np.repeat(np.arange(len(kept), dtype=np.int32), widths)
    bins = (first_bin[contig] + first - np.cumsum(widths) + widths)[model] + np.arange(len(model))
    return Models(
        edges=edges,
        first_edge=first_edge,
        model_of_exon=model_of_exon.astype(np.int32),
        gene=annotation.transcripts["gene"].to_numpy(np.int64)[kept],
        minus=minus[kept],
        contig=contig,
        has_introns=np.isin(np.arange(len(lengths)), contig[np.diff(first_edge) > 2]),
        first_bin=first_bin,
        bin_offsets=np.r_[0, np.cumsum(np.bincount(bins, minlength=first_bin[-1]))],
        bin_models=model[np.argsort(bins, kind="stable")],
    )


def read_repeats(path: PathLike, lengths: Mapping[str, int], bam: PathLike) -> Repeats:
    """A repeat mask in GTF form, as the UCSC Table Browser writes it."""
    blocks = [block.drop_columns("attributes") for block in read_exon_lines(path)]
    if not blocks:
        raise InputError(f"{path} has no exon lines. Export the repeat mask in GTF format.")
    mask = pa.concat_tables(blocks).to_pandas(strings_to_categorical=True)
    names = mask["contig"].cat.categories
    matched = names.map(match_contigs(names, lengths, path, bam))
    contig = pd.Index(list(lengths)).get_indexer(matched)[mask["contig"].cat.codes]
    origin = (2 * contig + mask["minus"].to_numpy()) << 32
    starts, ends = (origin + mask[name].to_numpy() for name in ("start", "end"))
    order = np.argsort(starts)
    return Repeats(*merge_intervals(starts[order], ends[order], REPEAT_GAP)[:2])
