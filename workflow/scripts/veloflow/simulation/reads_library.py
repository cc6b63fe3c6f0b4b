"""The reads of a droplet library that holds given molecules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from veloflow.simulation.reads_genome import Genome

READ_LENGTH = 90
JITTER = 30  # how far apart the reads of one molecule may start
INTRON_OVERLAP = 20
READS_PER_MOLECULE = 1.5
ERROR_RATE = 0.001
UNMAPPED_SHARE = 0.05


class Reads(NamedTuple):
    """Sorted by position. Bases are 0 to 3, as on the plus strand."""

    contig: int  # -1 for reads from nowhere in the genome
    position: np.ndarray
    before_gap: np.ndarray  # bases before the junction, or all of them
    gap: np.ndarray
    reverse: np.ndarray
    cell: np.ndarray
    umi: np.ndarray
    bases: np.ndarray


@dataclass(frozen=True)
class Library:
    """A spliced molecule is read anywhere on its first isoform, an unspliced one in an intron."""

    genome: Genome
    spliced: sparse.csc_matrix  # barcodes x genes
    unspliced: sparse.csc_matrix
    barcodes: list[str]
    umi_length: int = 10
    five_prime: bool = False
    seed: int = 0

    def reads(self) -> Iterator[Reads]:
        """Each contig's, and last those that map nowhere."""
        rng, total = np.random.default_rng(self.seed), 0
        for contig in range(len(self.genome.lengths)):
            reads = self._reads_of(contig, rng)
            total += len(reads.cell)
            yield reads
        count = int(total * UNMAPPED_SHARE)
        none = np.zeros(count, int)
        umi, bases = (rng.integers(4, size=(count, n), dtype=np.uint8) for n in self._widths)
        cell = rng.integers(len(self.barcodes), size=count)
        yield Reads(-1, none - 1, none, none, none > 0, cell, umi, bases)

    @property
    def _widths(self) -> tuple[int, int]:
        return self.umi_length, READ_LENGTH

    def _reads_of(self, contig: int, rng: np.random.Generator) -> Reads:
        genes = np.flatnonzero(self.genome.contig == contig)
        edges = self.genome.edges[genes]
        parts = []
        for counts, place in ((self.spliced, _in_exons), (self.unspliced, _in_introns)):
            entries = counts[:, genes].tocoo()
            cell, gene = (np.repeat(axis, entries.data.astype(int)) for axis in entries.coords)
            umi = rng.integers(4, size=(len(cell), self.umi_length), dtype=np.uint8)
            copies = 1 + rng.poisson(READS_PER_MOLECULE - 1, len(cell))
            molecule = np.repeat(np.arange(len(cell)), copies)
            where = rng.random(len(cell))[molecule], rng.integers(JITTER, size=len(molecule))
            reverse = self.genome.minus[genes][gene[molecule]] ^ self.five_prime
            parts.append(
                (*place(edges, gene[molecule], *where), reverse, cell[molecule], umi[molecule])
            )
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        position, before_gap, gap, reverse, cell, umi = (column[order] for column in columns)

        windows = sliding_window_view(self.genome.sequence(contig), READ_LENGTH)
        bases, gapped = windows[position], np.flatnonzero(gap)
        after = np.arange(READ_LENGTH) >= before_gap[gapped, None]
        bases[gapped] = np.where(after, windows[(position + gap)[gapped]], bases[gapped])
        wrong = rng.choice(bases.size, int(bases.size * ERROR_RATE))
        bases.ravel()[wrong] ^= rng.integers(1, 4, len(wrong), dtype=np.uint8)
        return Reads(contig, position, before_gap, gap, reverse, cell, umi, bases)


def _in_exons(
    edges: np.ndarray, gene: np.ndarray, fraction: np.ndarray, jitter: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts, ends = edges[:, ::2].ravel(), edges[:, 1::2].ravel()
    along = np.r_[0, np.cumsum(ends - starts)]  # all transcripts end to end
    bounds = along[:: edges.shape[1] // 2]
    room = np.diff(bounds) - READ_LENGTH - JITTER
    offset = bounds[gene] + (fraction * room[gene]).astype(int) + jitter
    exon = np.searchsorted(along, offset, "right") - 1
    before_gap = np.minimum(along[exon + 1] - offset, READ_LENGTH)
    gap = (np.roll(starts, -1) - ends)[exon] * (before_gap < READ_LENGTH)
    return starts[exon] + offset - along[exon], before_gap, gap


def _in_introns(
    edges: np.ndarray, gene: np.ndarray, fraction: np.ndarray, jitter: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    intron, within = np.divmod(fraction * (edges.shape[1] // 2 - 1), 1)
    start, end = (edges[gene, 2 * intron.astype(int) + side] for side in (1, 2))
    position = start + (within * (end - start - INTRON_OVERLAP - JITTER)).astype(int) + jitter
    return position, np.full(len(gene), READ_LENGTH), np.zeros(len(gene), int)
