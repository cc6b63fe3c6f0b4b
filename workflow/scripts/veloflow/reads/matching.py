"""Which transcripts a read fits, and where: velocyto's rules for single reads, compiled.

A read's class is its list of hits, each written as 2 * feature + (1 if it crosses a boundary of
that intron). A hit that crosses nothing stands as its model's first exon or first intron, so
that most reads of a molecule fall in one class.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from veloflow.reads.bam import NOT_PRIMARY, REVERSE, UNMAPPED, is_first_mate
from veloflow.reads.lines import as_bytes
from veloflow.reads.models import BIN_BITS, Models, Repeats

FIELDS = ("flag", "rname", "pos", "mapq", "cigar")
CONFIDENT = 255
FLANK = 5
SPLICE_TOLERANCE = 6
LONGEST_INDEL = 3
LONGEST_SPAN = 3_000_000
NO_GENE, NOVEL_JUNCTION = -1, -2
MIXER = np.uint64(0x9E3779B97F4A7C15)
RECENT_BITS = 14
_M, _EQUAL, _X, _N, _D, _I, _ZERO, _NINE = b"M=XNDI09"
_EITHER_STRAND = 2


class Matches(NamedTuple):
    read_class: np.ndarray  # or NO_GENE, or NOVEL_JUNCTION
    gapped: np.ndarray
    class_offsets: np.ndarray
    class_hits: np.ndarray
    class_hashes: np.ndarray


def match_reads(
    reads: pa.RecordBatch,
    strand: str,
    models: Models,
    repeats: Repeats,
    witnesses: np.ndarray,
    validated: np.ndarray,
) -> Matches:
    """Also marks in `validated` each intron whose boundary an ungapped witness read crosses."""
    flag = reads["flag"].to_numpy()
    contig = reads["rname"].to_numpy()
    # Cell Ranger trusts a read with several alignments if only one is in an exon. That would
    # favour spliced molecules, but it saves the mitochondrial genes that have nuclear copies.
    rescued = (reads["mapq"].fill_null(CONFIDENT).to_numpy() == CONFIDENT) & ~models.has_introns[
        contig
    ]
    usable = (flag & (UNMAPPED | NOT_PRIMARY) == 0) & ((reads["NH"].to_numpy() == 1) | rescued)
    # Strand is that of read 2, which is the only one aligned in most libraries.
    minus = ((flag & REVERSE > 0) ^ is_first_mate(flag) ^ (strand == "reverse")).astype(np.int8)
    if strand == "unstranded":
        minus[:] = _EITHER_STRAND
    offsets, cigars = as_bytes(reads["cigar"])
    positions = reads["pos"].fill_null(0).to_numpy()
    contig = np.where(usable, contig, -1)
    return Matches(
        *_match(contig, positions, minus, offsets, cigars, models, repeats, witnesses, validated)
    )


@njit(cache=True, nogil=True)
def _cut_into_blocks(cigar: np.ndarray, position: int, blocks: np.ndarray) -> tuple[int, bool]:
    count, length, gapped, extend = 0, 0, False, False
    for character in cigar:
        if _ZERO <= character <= _NINE:
            length = 10 * length + int(character - _ZERO)
            continue
        if character in (_M, _EQUAL, _X):
            if not extend:
                blocks[count, 0] = position
                count += 1
            position += length
            blocks[count - 1, 1] = position - 1
            extend = True
        elif character == _N:
            position += length
            gapped, extend = True, False
        elif character in (_D, _I):
            position += length * (character == _D)
            extend &= length <= LONGEST_INDEL
        length = 0
    return count, gapped


@njit(cache=True, nogil=True)
def _inside_repeats(blocks: np.ndarray, origin: int, repeats: Repeats) -> bool:
    for block in range(len(blocks)):
        found = np.searchsorted(repeats.starts, origin + blocks[block, 0] + FLANK, "right") - 1
        if found < 0 or origin + blocks[block, 1] - FLANK > repeats.ends[found]:
            return False
    return True


@njit(cache=True, nogil=True)
def _match(
    contigs: np.ndarray,
    positions: np.ndarray,
    minus: np.ndarray,
    cigar_offsets: np.ndarray,
    cigars: np.ndarray,
    models: Models,
    repeats: Repeats,
    witnesses: np.ndarray,
    validated: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    reads = len(contigs)
    read_class, gapped = np.full(reads, NO_GENE, np.int32), np.zeros(reads, np.bool_)
    offsets, hashes = np.zeros(reads + 1, np.int64), np.zeros(reads + 1, np.uint64)
    all_hits, classes = np.empty(1 << 16, np.int32), 0
    recent = np.full(1 << RECENT_BITS, reads, np.int32)
    blocks = np.empty((len(cigars) // 2 + 1, 2), np.int64)
    hits = np.empty(3 * len(models.edges), np.int32)  # A read has at most three per feature.
    visited = np.full(len(models.gene), -1, np.int32)
    for read in range(reads):
        contig, strand = contigs[read], minus[read]
        if contig < 0:
            continue
        cigar = cigars[cigar_offsets[read] : cigar_offsets[read + 1]]
        count, gapped[read] = _cut_into_blocks(cigar, np.int64(positions[read]), blocks)
        if count == 0 or blocks[count - 1, 1] - blocks[0, 0] + 1 > LONGEST_SPAN:
            continue
        if len(repeats.starts):
            origin = np.int64(2 * contig) << 32
            if (strand != 1 and _inside_repeats(blocks[:count], origin, repeats)) or (
                strand != 0 and _inside_repeats(blocks[:count], origin + (1 << 32), repeats)
            ):
                continue
        size = _best_hits(
            blocks[:count],
            (read, contig, strand, gapped[read], witnesses[read]),
            models,
            visited,
            validated,
            hits,
        )
        if size <= 0:
            read_class[read] = size
            continue
        digest = MIXER
        for hit in range(size):
            digest = mix(digest, np.uint64(hits[hit]))
        # Forgetting a class only stores it twice, so one slot per hash is enough.
        slot = digest >> np.uint64(64 - RECENT_BITS)
        if hashes[recent[slot]] != digest:
            end = offsets[classes] + size
            if end > len(all_hits):
                all_hits = np.concatenate((all_hits, np.empty(end, np.int32)))
            for hit in range(size):
                all_hits[offsets[classes] + hit] = hits[hit]
            recent[slot], hashes[classes], offsets[classes + 1] = classes, digest, end
            classes += 1
        read_class[read] = recent[slot]
    kept_hits = all_hits[: offsets[classes]].copy()
    return read_class, gapped, offsets[: classes + 1].copy(), kept_hits, hashes[:classes]


@njit(cache=True, nogil=True)
def mix(digest: np.uint64, value: np.uint64) -> np.uint64:
    digest = (digest ^ value) * MIXER
    return (digest ^ (digest >> np.uint64(32))) * MIXER


@njit(cache=True, nogil=True)
def _best_hits(
    blocks: np.ndarray,
    about: tuple[int, int, int, bool, bool],
    models: Models,
    visited: np.ndarray,
    validated: np.ndarray,
    hits: np.ndarray,
) -> int:
    """Writes the hits of the models with most hits. Returns their number, or why there is none."""
    read, contig, strand, gapped, witness = about
    edges, first_edge, bin_offsets = models.edges, models.first_edge, models.bin_offsets
    first_bin, end_bin = models.first_bin[contig], models.first_bin[contig + 1]
    most, begin, size = 0, 0, 0
    for block in range(len(blocks)):
        low = min(first_bin + (blocks[block, 0] >> BIN_BITS), end_bin)
        high = min(first_bin + (blocks[block, 1] >> BIN_BITS) + 1, end_bin)
        for candidate in range(bin_offsets[low], bin_offsets[high]):
            model = models.bin_models[candidate]
            if visited[model] == read or strand == 1 - models.minus[model]:
                continue
            visited[model] = read
            first, last = first_edge[model], first_edge[model + 1] - 1
            found, end, fits = 0, size, True
            for piece in range(len(blocks)):
                s, e = blocks[piece, 0], blocks[piece, 1]
                if e - s <= FLANK:
                    continue
                feature, above = first, last
                while feature < above:
                    middle = (feature + above) >> 1
                    if edges[middle + 1] - 1 > s + FLANK:
                        above = middle
                    else:
                        feature = middle + 1
                while feature < last and edges[feature] < e - FLANK:
                    a, b, intron = edges[feature], edges[feature + 1] - 1, feature & 1
                    found += 1
                    if gapped and min(abs(s - a), abs(e - b)) > SPLICE_TOLERANCE:
                        fits = False
                    hit = 2 * (first + intron)
                    if intron and (s + FLANK < a - 1 or e - FLANK > b + 1):
                        hit = 2 * feature + 1
                        if witness and not gapped:
                            validated[feature >> 1] = True
                    if end == size or hits[end - 1] != hit:
                        hits[end] = hit
                        end += 1
                    feature += 1
            if found > most:
                most, begin = found, size
            if found == most and fits:
                size = end
    for index in range(begin, size):
        hits[index - begin] = hits[index]
    return size - begin if size > begin else NOVEL_JUNCTION if most else NO_GENE
