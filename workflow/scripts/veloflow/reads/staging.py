"""A sample's files and barcodes in the form that kb count takes."""

import os
import re
from dataclasses import replace
from itertools import product, zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from veloflow.errors import InputError
from veloflow.reads import sci
from veloflow.reads.chemistry import SCI, Chemistry, Span, read_on_list
from veloflow.reads.fastq import create_gzip, write_reads
from veloflow.reads.fastq_check import CheckedFastq
from veloflow.reads.lines import as_bytes

WELL_BASES = 6
WELL_CODES = ["".join(code) for code in product("ACGT", repeat=WELL_BASES)]
# The tables of bustools correct grow fourfold with every two bases, so longer ones go by segment.
LONGEST_CORRECTED = 20
READS_PER_BLOCK = 1 << 20


def well_codes(checked: CheckedFastq) -> list[str]:
    """A made-up barcode for each row, where the row tells cells apart and the reads do not."""
    if checked.chemistry.name == SCI:
        wells = sci.wells(checked.first_names)
    else:
        wells = [0] if checked.chemistry.barcode else list(range(len(checked.lanes)))
    if max(wells) >= len(WELL_CODES):
        raise InputError(f"A sample can hold {len(WELL_CODES)} wells. Split it into several.")
    return (
        [WELL_CODES[well] for well in wells] if max(wells) or not checked.chemistry.barcode else []
    )


def plate_cells(checked: CheckedFastq) -> dict[str, str]:
    """By barcode, each row's cell: named after its file, and numbered if that is not enough."""
    ending = r"([._]R?[12](_001)?)?\.f(ast)?q(\.gz)?$"
    names = [re.sub(ending, "", Path(lane[0]).name) for lane in checked.lanes]
    if len(set(names)) < len(names):
        names = [f"{name}_{row}" for row, name in enumerate(names, 1)]
    times = 2 if checked.chemistry.name == "smartseq3" else 1
    return {code * times: name for code, name in zip(well_codes(checked), names, strict=True)}


def stage(checked: CheckedFastq, reads: list[int], listed: list[str], work: Path) -> list[str]:
    """Puts the input in `work` under plain names, and returns kb's words for it."""
    chemistry, wells, files = checked.chemistry, well_codes(checked), []
    for row, lane in enumerate(checked.lanes):
        names = []
        for number, path in enumerate(lane):
            rewritten = chemistry.name == SCI and number == 0
            gzipped = rewritten or os.fspath(path).endswith(".gz")
            names.append(f"{row}_{number}.fastq{'.gz' * gzipped}")
            if rewritten:
                sci.write_padded(path, work / names[-1])
            else:
                (work / names[-1]).symlink_to(Path(path).resolve())
        if wells:
            well = f"{row}_well.fastq.gz"
            with create_gzip(work / well) as file:
                for done in range(0, reads[row], READS_PER_BLOCK):
                    write_reads(
                        file, pa.repeat(wells[row], min(READS_PER_BLOCK, reads[row] - done))
                    )
            names = [well, well, *names] if chemistry.name == "smartseq3" else [*names, well]
        files += names
    if wells:
        well_span = Span(chemistry.files, 0, WELL_BASES)
        chemistry = replace(chemistry, barcode=(*chemistry.barcode, well_span))
    correction = ["-w", "NONE"] if wells or checked.corrected else _on_list(chemistry, listed, work)
    if chemistry.name == "smartseq3":
        # Only kallisto's preset tells the reads with a UMI from the others.
        return ["-x", "SMARTSEQ3", *correction, *files]
    parity = ["--parity=paired"] if len(chemistry.cdna) > 1 else []
    return ["-x", chemistry.technology, *parity, *correction, *files]


def _on_list(chemistry: Chemistry, listed: list[str], work: Path) -> list[str]:
    """Barcodes are corrected to the kit's list, or the user's, or those that bustools finds."""
    widths = [span.end - span.start for span in chemistry.barcode]
    too_long = sum(widths) > LONGEST_CORRECTED
    if chemistry.on_list is not None:
        columns = [column.combine_chunks() for column in read_on_list(chemistry.on_list)]
    elif listed:
        columns = [pa.array([barcode.replace("_", "") for barcode in listed])]
    else:
        return ["-w", "NONE"] if too_long else []
    if too_long and len(columns) == 1:
        if len(widths) == 1:
            return ["-w", "NONE"]
        starts = [sum(widths[:n]) for n in range(len(widths))]
        columns = [
            pc.utf8_slice_codeunits(columns[0], start, start + width).unique()
            for start, width in zip(starts, widths, strict=True)
        ]
    if len(columns) > 1:
        rows = zip_longest(*(column.to_pylist() for column in columns), fillvalue="-")
        columns = [pa.array(map(" ".join, rows))]
    offsets, text = as_bytes(pc.binary_join_element_wise(columns[0], "\n", ""))
    (work / "on_list.txt").write_bytes(text[: offsets[-1]].data)
    return ["-w", "on_list.txt"]
