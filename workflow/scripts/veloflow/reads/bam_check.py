"""The check of a BAM file against its annotation, on a sample of its reads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.bam import Bam, Part, check_tags, is_tagged
from veloflow.reads.cells import check_barcodes
from veloflow.reads.evidence import decide_strand, require_unspliced
from veloflow.reads.gtf import read_gtf
from veloflow.reads.matching import FIELDS, NO_GENE, Matches, match_reads
from veloflow.reads.models import NO_REPEATS, Models, build_models

PARTS = 128
FEWEST_JUNCTION_READS = 30
LEAST_KNOWN_JUNCTIONS = 0.2
FEWEST_GENES = 20


@dataclass(frozen=True)
class CheckedBam:
    bam: Bam
    parts: list[Part]
    genes: pd.DataFrame
    models: Models
    barcodes: PathLike | None
    strand: str


def check_bam(
    bam: Bam, gtf: PathLike, *, barcodes: PathLike | None = None, strand: str = "auto"
) -> CheckedBam:
    """Finds the strand, or refuses the file with the cause."""
    file = bam.path
    annotation = read_gtf(gtf)
    models = build_models(annotation, bam.lengths, file)
    chosen = np.unique(np.linspace(0, len(models.gene) - 1, PARTS).astype(int))
    starts = models.edges[models.first_edge[chosen]] - 1
    places = list(zip(models.contig[chosen].tolist(), starts.tolist(), strict=True))
    # The mitochondrial genome has few genes but many reads, and so needs a part of its own.
    places += [(contig, 0) for contig in np.unique(models.contig)[:PARTS].tolist()]
    parts = bam.parts(places)

    sample = bam.sample(parts, FIELDS)
    check_tags(bam, sample)
    check_barcodes(sample["barcode"].filter(is_tagged(sample)).to_pandas(), barcodes)
    nobody, unused = np.zeros(len(sample), bool), np.zeros(len(models.model_of_exon), bool)
    matches = {
        way: match_reads(sample, way, models, NO_REPEATS, nobody, unused)
        for way in ("forward", "reverse", "unstranded")
    }
    _check_build(matches["unstranded"], file, gtf)
    exonic = {way: int(_per_read(found, _exonic(found)).sum()) for way, found in matches.items()}
    strand = decide_strand(exonic["forward"], exonic["reverse"], strand, file)
    _check_signal(matches[strand], models, file)
    return CheckedBam(bam, parts, annotation.genes, models, barcodes, strand)


def genes_with_introns(models: Models) -> np.ndarray:
    return np.unique(models.gene[np.diff(models.first_edge) > 2])


def _exonic(matches: Matches) -> np.ndarray:
    """For each class, whether any of its hits is in an exon."""
    return np.logical_or.reduceat(matches.class_hits & 2 == 0, matches.class_offsets[:-1])


def _per_read(matches: Matches, per_class: np.ndarray) -> np.ndarray:
    return per_class[matches.read_class[matches.read_class >= 0]]  # type: ignore[no-any-return]


def _check_build(matches: Matches, bam: PathLike, gtf: PathLike) -> None:
    if (matches.read_class == NO_GENE).all():
        raise InputError(
            f"None of the reads sampled from {bam} lies in a gene of {gtf}. "
            "Give the whole GTF of the genome build that the reads were aligned to."
        )
    known = matches.read_class[matches.gapped & (matches.read_class != NO_GENE)] >= 0
    if len(known) >= FEWEST_JUNCTION_READS and known.mean() < LEAST_KNOWN_JUNCTIONS:
        raise InputError(
            f"{gtf} is of another genome build than {bam}: only {known.mean():.0%} of the "
            "spliced reads in its genes join its exons. Give the GTF that the aligner used."
        )


def _check_signal(matches: Matches, models: Models, bam: PathLike) -> None:
    firsts = matches.class_offsets[:-1]
    genes = _per_read(matches, models.gene[models.model_of_exon[matches.class_hits[firsts] >> 2]])
    intronic = _per_read(matches, np.logical_or.reduceat(matches.class_hits & 2 > 0, firsts))
    could_be = np.isin(genes, genes_with_introns(models))
    # The sample of a file without an index may lie in a few genes; the full count judges that.
    if len(np.unique(genes[could_be])) >= FEWEST_GENES:
        require_unspliced(int(intronic[could_be].sum()), int(could_be.sum()), bam)
