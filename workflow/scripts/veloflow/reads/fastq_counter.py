"""Counting a sample's FASTQ files with kb's nac workflow."""

import json
import logging
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads import sci
from veloflow.reads.cells import choose_cells, read_barcodes
from veloflow.reads.chemistry import SCI, Chemistry, Span
from veloflow.reads.fastq import count_records
from veloflow.reads.fastq_check import CheckedFastq, unequal_files
from veloflow.reads.kb import check_index, run_kb
from veloflow.reads.matrices import (
    molecules_per_barcode,
    read_kb_counts,
    read_names,
    take_cells,
)
from veloflow.reads.probe import probe_library
from veloflow.reads.quality import Sample, describe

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
    """The counts of the files that `check_fastq` has passed. kb works in `scratch`."""
    check_index(index)
    chemistry, source = checked.chemistry, checked.source
    listed = read_barcodes(barcodes) if barcodes else []
    if strand == "auto" and not chemistry.barcode and not chemistry.umi:
        strand = "unstranded"
    with TemporaryDirectory(dir=scratch) as name:
        work = Path(name)
        (work / "index").symlink_to(Path(index).resolve())
        strand, notes = probe_library(
            checked.cdna_sample,
            work,
            source,
            strand=strand,
            least_rate=min_mapping_rate,
            threads=threads,
        )
        reads = _verify(checked.lanes, threads)
        logger.info("Counting %d reads on the %s strand", reads, strand)
        # bustools takes all the memory that it is allowed.
        low, high = SORT_MEGABYTES
        memory = min(max(reads * BUS_RECORD_BYTES // 10**6, low), high)
        options = ["-o", "out", f"-m{memory}M", f"--strand={strand}", "--no-inspect"]
        options += _stage(checked, listed, work)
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
            cells = pd.Index(read_names(work / "out", "matrix.sample.barcodes"))
            counts, cells_from = take_cells(counts, cells), "all"
            counts.obs_names = _well_names(checked.lanes)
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


def _verify(lanes: list[list[PathLike]], threads: int) -> int:
    """The number of reads, once every file is known to be whole."""
    paths = [path for lane in lanes for path in lane]
    with ThreadPoolExecutor(threads) as pool:
        reads = dict(zip(paths, pool.map(count_records, paths), strict=True))
    for lane in lanes:
        if len({reads[path] for path in lane}) > 1:
            raise unequal_files(lane, [reads[path] for path in lane])
    return sum(reads[lane[0]] for lane in lanes)


def _stage(checked: CheckedFastq, listed: list[str], work: Path) -> list[str]:
    """Puts the input in `work` under plain names, and returns kb's words for it."""
    chemistry = checked.chemistry
    names = [
        [
            f"{row}_{n}.fastq" + ".gz" * os.fspath(path).endswith(".gz")
            for n, path in enumerate(lane)
        ]
        for row, lane in enumerate(checked.lanes)
    ]
    for own, lane in zip(names, checked.lanes, strict=True):
        for name, path in zip(own, lane, strict=True):
            (work / name).symlink_to(Path(path).resolve())
    if not chemistry.barcode:
        rows = ["\t".join([f"cell{row}", *own]) + "\n" for row, own in enumerate(names)]
        (work / "cells.tsv").write_text("".join(rows))
        return [*_plate_options(chemistry), "cells.tsv"]
    if chemistry.name == SCI:
        wells = sci.well_codes(checked.first_names)
        for row, well in enumerate(wells):
            names[row][0] = f"{row}_padded.fastq.gz"
            sci.write_padded(checked.lanes[row][0], work / names[row][0], well)
        if wells[0]:
            well_span = Span(0, sci.READ_LENGTH, sci.READ_LENGTH + len(wells[0]))
            chemistry = replace(chemistry, barcode=(*chemistry.barcode, well_span))
    files = [name for own in names for name in own]
    return ["-x", chemistry.technology, *_on_list_options(checked, listed, work), *files]


def _plate_options(chemistry: Chemistry) -> list[str]:
    if chemistry.name == "smartseq3":
        return ["-x", "SMARTSEQ3", "-w", "NONE"]
    parity = f"--parity={'paired' if len(chemistry.cdna) > 1 else 'single'}"
    return [f"-x={chemistry.technology}" if chemistry.umi else "-x=BULK", parity]


def _on_list_options(checked: CheckedFastq, listed: list[str], work: Path) -> list[str]:
    """Barcodes are corrected to the kit's list, or the user's, or those that bustools finds."""
    if checked.corrected:
        return ["-w", "NONE"]
    if checked.chemistry.on_list is not None:
        with (
            pa.input_stream(os.fspath(checked.chemistry.on_list)) as source,
            (work / "on_list.txt").open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
    elif listed:
        (work / "on_list.txt").write_text("\n".join(listed).replace("_", "") + "\n")
    else:
        return []
    return ["-w", "on_list.txt"]


def _well_names(lanes: list[list[PathLike]]) -> list[str]:
    """A plate's cells are named after their files, and numbered where that is not enough."""
    ending = r"([._]R?[12](_001)?)?\.f(ast)?q(\.gz)?$"
    names = [re.sub(ending, "", Path(lane[0]).name) for lane in lanes]
    if len(set(names)) == len(names):
        return names
    return [f"{name}_{row}" for row, name in enumerate(names, 1)]
