"""Counting a sample's FASTQ files with kb's nac workflow."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.cells import choose_cells, read_barcodes
from veloflow.reads.fastq import count_records
from veloflow.reads.fastq_check import CheckedFastq, unequal_files
from veloflow.reads.kb import check_index, run_kb
from veloflow.reads.matrices import (
    molecules_per_barcode,
    read_kb_counts,
    take_cells,
)
from veloflow.reads.probe import probe_library
from veloflow.reads.quality import Sample, describe
from veloflow.reads.staging import plate_cells, stage

logger = logging.getLogger(__name__)

BUS_RECORD_BYTES = 32
SORT_MEGABYTES = (100, 2000)


def count_fastq(
    checked: CheckedFastq,
    index: PathLike,
    *,
    scratch: PathLike,
    barcodes: PathLike | None = None,
    strand: str = "auto",
    nuclei: bool = False,
    min_mapping_rate: float = 0.2,
    threads: int = 1,
) -> Sample:
    """The counts of the files that `check_fastq` has passed. `scratch` is kb's to fill."""
    check_index(index)
    chemistry, source = checked.chemistry, checked.source
    listed = read_barcodes(barcodes) if barcodes else []
    if strand == "auto" and not chemistry.barcode and not chemistry.umi:
        strand = "unstranded"
    if strand == "auto" and chemistry.name == "smartseq3":
        strand = "forward"  # Its reads without a UMI come from both strands, and blur the sample.
    work = Path(scratch)
    (work / "index").symlink_to(Path(index).resolve())
    strand, notes = probe_library(
        checked.cdna_sample,
        work,
        source,
        strand=strand,
        least_rate=min_mapping_rate,
        threads=threads,
    )
    reads_per_lane = _verify(checked.lanes, threads)
    reads = sum(reads_per_lane)
    logger.info("Counting %d reads on the %s strand", reads, strand)
    # bustools takes all the memory that it is allowed.
    low, high = SORT_MEGABYTES
    memory = min(max(reads * BUS_RECORD_BYTES // 10**6, low), high)
    options = ["-o", "out", f"-m{memory}M", f"--strand={strand}"]
    options += ["--no-inspect", "--no-validate"]  # Each reads every BUS file once more.
    options += stage(checked, reads_per_lane, listed, work)
    run_kb("count", options, work, ["out/kb_info.json"], threads)
    info = json.loads((work / "out/run_info.json").read_text())
    if info["n_processed"] != reads:
        raise InputError(
            f"kallisto read {info['n_processed']:,} of the {reads:,} reads of {source}. "
            "Did the files change meanwhile? Run again."
        )
    folder = "counts_unfiltered_umi" if chemistry.name == "smartseq3" else "counts_unfiltered"
    counts, only_exons = read_kb_counts(work / "out" / folder, nuclei)
    totals = molecules_per_barcode(counts)
    if chemistry.barcode:
        cells, cells_from = choose_cells(totals, barcodes)
        counts = take_cells(counts, cells)
    else:
        names = plate_cells(checked)
        counts, cells_from = take_cells(counts, pd.Index(list(names))), "all"
        counts.obs_names = list(names.values())
    notes.append(
        f"{only_exons:.0%} of the molecules were seen only within exons, which kb calls ambiguous. "
        f"They are counted as {'unspliced, as suits nuclei' if nuclei else 'spliced'}."
    )
    return describe(
        counts,
        totals,
        source,
        source="fastq",
        counter="kb",
        chemistry=chemistry.name,
        strand=strand,
        reads=reads,
        mapping_rate=info["n_pseudoaligned"] / reads,
        cells_from=cells_from,
        notes=[*checked.notes, *notes],
    )


def _verify(lanes: list[list[PathLike]], threads: int) -> list[int]:
    """Each lane's number of reads, once every file is known to be whole."""
    paths = [path for lane in lanes for path in lane]
    with ThreadPoolExecutor(threads) as pool:
        reads = dict(zip(paths, pool.map(count_records, paths), strict=True))
    for lane in lanes:
        if len({reads[path] for path in lane}) > 1:
            raise unequal_files(lane, [reads[path] for path in lane])
    return [reads[lane[0]] for lane in lanes]
