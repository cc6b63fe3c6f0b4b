"""A random genome with spliced genes, and its FASTA and GTF files."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veloflow.files import PathLike, replacing
from veloflow.reads.fastq import create_gzip

BASES = np.frombuffer(b"ACGT", np.uint8)
SHORTEST_EXON = 130
SHORTEST_INTRON = 120
SPACER = 1000
LINE = 80


@dataclass(frozen=True)
class Genome:
    symbols: list[str]
    contig: np.ndarray  # per gene, ascending
    minus: np.ndarray
    edges: np.ndarray  # genes x (2 * exons): each exon's start and end, 0-based and half-open
    isoforms: np.ndarray  # genes x isoforms x exons: which exons each has; the first has all
    seed: int

    @property
    def gene_ids(self) -> list[str]:
        return [f"SIMG{gene:08d}" for gene in range(len(self.symbols))]

    @property
    def lengths(self) -> dict[str, int]:
        return {
            f"chr{contig + 1}": int(self.edges[self.contig == contig].max()) + SPACER
            for contig in np.unique(self.contig)
        }

    def sequence(self, contig: int) -> np.ndarray:
        """0 to 3 for A, C, G and T. Made on request, so that a large genome is never held whole."""
        edges, minus = self.edges[self.contig == contig], self.minus[self.contig == contig, None]
        rng = np.random.default_rng([self.seed, contig])
        bases = np.frombuffer(rng.bytes(int(edges.max()) + SPACER), np.uint8) & 3
        starts, ends = edges[:, 1:-1:2], edges[:, 2::2]
        # Introns read GT...AG, which on the minus strand shows as CT...AC.
        bases[starts], bases[starts + 1] = np.where(minus, 1, 2), 3
        bases[ends - 2], bases[ends - 1] = 0, np.where(minus, 1, 2)
        return bases


def simulate_genome(
    symbols: Sequence[str],
    *,
    exons: int = 4,
    isoforms: int = 1,
    contigs: int = 3,
    intron: int = 300,
    seed: int = 0,
) -> Genome:
    """Genes that do not overlap. Further isoforms skip inner exons; `intron` is a mean length."""
    rng = np.random.default_rng(seed)
    genes = len(symbols)
    steps = SHORTEST_EXON + rng.exponential(100, (genes, 2 * exons))
    steps[:, 2::2] = SHORTEST_INTRON + rng.exponential(intron - SHORTEST_INTRON, (genes, exons - 1))
    steps[:, 0] = SPACER
    contig = np.arange(genes) * min(contigs, genes) // genes
    edges = np.cumsum(steps.astype(np.int64)).reshape(genes, -1)
    edges -= edges[np.searchsorted(contig, contig), :1] - SPACER
    used = rng.random((genes, isoforms, exons)) > 0.25
    used[:, 0] = used[:, :, 0] = used[:, :, -1] = True
    return Genome(list(symbols), contig, rng.random(genes) < 0.5, edges, used, seed)


def write_fasta(genome: Genome, path: PathLike) -> None:
    """Gzipped."""
    with replacing(path) as partial, create_gzip(partial) as file:
        for contig, name in enumerate(genome.lengths):
            text = BASES[genome.sequence(contig)].tobytes()
            lines = (text[start : start + LINE] for start in range(0, len(text), LINE))
            file.write(b"\n".join([f">{name}".encode(), *lines, b""]))


def _gtf_text(genome: Genome, gene: int) -> str:
    """A gene's lines, with the attributes that GENCODE gives."""
    edges = genome.edges[gene].tolist()
    minus = bool(genome.minus[gene])

    def line(kind: str, start: int, end: int, attributes: str) -> str:
        place = f"chr{genome.contig[gene] + 1}\tsimulated\t{kind}\t{start + 1}\t{end}"
        return f"{place}\t.\t{'+-'[minus]}\t.\t{attributes}\n"

    symbol, gene_id = genome.symbols[gene], f'gene_id "SIMG{gene:08d}";'
    about = f'gene_type "protein_coding"; gene_name "{symbol}";'
    lines = [line("gene", edges[0], edges[-1], f"{gene_id} {about}")]
    for isoform, used in enumerate(genome.isoforms[gene]):
        own = (
            f'{gene_id} transcript_id "SIMT{gene:08d}{isoform:03d}"; {about} '
            f'transcript_type "protein_coding"; transcript_name "{symbol}-{201 + isoform}";'
        )
        lines.append(line("transcript", edges[0], edges[-1], own))
        for number, exon in enumerate(np.flatnonzero(used).tolist()[:: -1 if minus else 1], 1):
            which = f'{own} exon_number {number}; exon_id "SIME{gene:08d}{exon:03d}";'
            lines.append(line("exon", edges[2 * exon], edges[2 * exon + 1], which))
    return "".join(lines)


def write_gtf(genome: Genome, path: PathLike) -> None:
    """Gzipped if the name ends in .gz."""
    with (
        replacing(path) as partial,
        create_gzip(partial) if partial.suffix == ".gz" else partial.open("wb") as file,
    ):
        for gene in range(len(genome.symbols)):
            file.write(_gtf_text(genome, gene).encode())
