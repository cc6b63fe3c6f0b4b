"""Counting a BAM file's molecules in one pass, with velocyto's default logic."""

import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy import sparse

from veloflow.files import PathLike
from veloflow.reads.bam import NOT_PRIMARY, Part, is_tagged
from veloflow.reads.bam_check import CheckedBam, genes_with_introns
from veloflow.reads.cells import choose_cells, read_barcodes
from veloflow.reads.evidence import require_unspliced
from veloflow.reads.matching import FIELDS, match_reads
from veloflow.reads.matrices import LAYERS, counts_adata
from veloflow.reads.models import NO_REPEATS, read_repeats
from veloflow.reads.molecules import Molecules
from veloflow.reads.quality import Sample, describe

logger = logging.getLogger(__name__)

READS_PER_MESSAGE = 20_000_000


def count_bam(
    checked: CheckedBam, *, repeat_mask: PathLike | None = None, threads: int = 1
) -> Sample:
    """The counts of the file that `check_bam` has passed. They do not depend on `threads`."""
    bam, models = checked.bam, checked.models
    repeats = read_repeats(repeat_mask, bam.lengths, bam.path) if repeat_mask else NO_REPEATS
    listed = read_barcodes(checked.barcodes) if checked.barcodes else []
    molecules = Molecules(models, listed)

    def gather(part: Part) -> np.ndarray:
        tally = np.zeros(3, np.int64)
        for reads in bam.batches(part, FIELDS):
            barcodes = np.where(is_tagged(reads), molecules.number(reads["barcode"]), -1)
            in_cell = (barcodes >= 0) & (barcodes < (len(listed) or np.inf))
            matches = match_reads(
                reads, checked.strand, models, repeats, in_cell, molecules.validated
            )
            molecules.add(barcodes, reads["umi"], matches)
            primary = np.count_nonzero(reads["flag"].to_numpy() & NOT_PRIMARY == 0)
            tally += np.array([len(reads), primary, np.count_nonzero(matches.read_class >= 0)])
        return tally

    logger.info("Counting %s on the %s strand", bam.path, checked.strand)
    records = reads = in_genes = 0
    with ThreadPoolExecutor(threads) as pool:
        for more_records, more_reads, more_in_genes in pool.map(gather, checked.parts):
            if (reads + more_reads) // READS_PER_MESSAGE > reads // READS_PER_MESSAGE:
                logger.info("%d million reads done", (reads + more_reads) // 10**6)
            records, reads = records + more_records, reads + more_reads
            in_genes += more_in_genes
        bam.check_complete(records)
        buckets = list(molecules.count(pool))

    per_barcode = np.zeros(len(molecules.barcodes), np.int64)
    for barcode, _, _, count in buckets:
        np.add.at(per_barcode, barcode, count.astype(np.int64))
    totals = pd.Series(per_barcode, index=list(molecules.barcodes))
    cells, cells_from = choose_cells(totals, checked.barcodes)
    shape = len(cells), len(checked.genes)
    layers = _layers(buckets, cells.get_indexer(totals.index).astype(np.int32), shape)
    could_be = genes_with_introns(models)
    sums = {name: int(layers[name].sum(axis=0)[0, could_be].sum()) for name in LAYERS}
    require_unspliced(sums["unspliced"], sum(sums.values()), bam.path)
    return describe(
        counts_adata(layers, cells, checked.genes),
        totals,
        bam.path,
        source="bam",
        counter="veloflow",
        chemistry=bam.chemistry,
        strand=checked.strand,
        reads=int(reads),
        mapping_rate=float(in_genes / reads),
        cells_from=cells_from,
        notes=[],
    )


def _layers(
    buckets: list[np.ndarray], row_of_barcode: np.ndarray, shape: tuple[int, int]
) -> dict[str, sparse.csr_matrix]:
    layers = {}
    for layer, name in enumerate(LAYERS):
        wanted = [b[:, (b[2] == layer) & (row_of_barcode[b[0]] >= 0)] for b in buckets]
        barcode, gene, _, count = np.concatenate(wanted, axis=1)
        layers[name] = sparse.csr_matrix((count, (row_of_barcode[barcode], gene)), shape)
    return layers
