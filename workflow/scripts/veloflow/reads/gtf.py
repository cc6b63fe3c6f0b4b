"""The exons of a GTF file, and how its contig names fit another file's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.lines import read_lines


@dataclass(frozen=True)
class Annotation:
    """Positions are 1-based and inclusive. `exons` is ordered by transcript, then position."""

    path: PathLike
    genes: pd.DataFrame  # gene_id, symbol
    transcripts: pd.DataFrame  # gene (a row of `genes`), contig, minus
    exons: pd.DataFrame  # transcript (a row of `transcripts`), start, end


def read_exon_lines(path: PathLike) -> Iterator[pa.Table]:
    """Blocks with the columns contig, start, end, minus and attributes."""
    for lines in read_lines(path):
        fields = pc.split_pattern(lines.filter(pc.match_substring_regex(lines, "\texon\t")), "\t")
        try:
            contig, start, end, strand, attributes = (
                pc.list_element(fields, column) for column in (0, 3, 4, 6, 8)
            )
            block = pa.table(
                {
                    "contig": contig,
                    "start": start.cast(pa.int32()),
                    "end": end.cast(pa.int32()),
                    "minus": pc.equal(strand, "-"),
                    "attributes": attributes,
                }
            )
        except pa.ArrowInvalid as error:
            raise InputError(
                f"{path} has an exon line that is not GTF ({error}). Download the file again."
            ) from None
        if len(block):
            yield block


def _attribute(attributes: pa.Array, name: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(attributes, rf'\b{name} +"?(?P<v>[^";\r\n]+)'), "v")


def read_gtf(path: PathLike) -> Annotation:
    """Needs only exon lines with a gene_id and a transcript_id, in any order."""
    runs, exons, seen = [], [], 0
    for block in read_exon_lines(path):
        keys = block.select(["contig", "minus"]).append_column(
            "transcript_id", _attribute(block["attributes"], "transcript_id")
        )
        # The exons of a transcript mostly come in a run, whose gene is then read only once.
        starts_run = np.zeros(len(block), bool)
        starts_run[0] = True
        for key in keys.columns:
            starts_run[1:] |= pc.not_equal(key[1:], key[:-1]).fill_null(True).to_numpy()
        attributes = block["attributes"].filter(starts_run)
        gene_id = _attribute(attributes, "gene_id")
        symbol = _attribute(attributes, "(?:gene_name|gene_symbol|gene)")
        run = keys.filter(starts_run).append_column("gene_id", gene_id)
        if run["gene_id"].null_count or run["transcript_id"].null_count:
            raise InputError(
                f"{path} has exons without a gene_id or a transcript_id. "
                "If it is GFF3, take the GTF of the same release."
            )
        runs.append(run.append_column("symbol", pc.coalesce(symbol, gene_id)))
        numbers = pa.array(seen + np.cumsum(starts_run) - 1)
        exons.append(block.select(["start", "end"]).append_column("transcript", numbers))
        seen += len(run)
    if not exons:
        raise InputError(f"{path} has no exon lines. Give a GTF file, plain or ending in .gz.")
    return _assemble(path, pa.concat_tables(runs).to_pandas(), pa.concat_tables(exons).to_pandas())


def _assemble(path: PathLike, runs: pd.DataFrame, exons: pd.DataFrame) -> Annotation:
    runs["gene"] = pd.factorize(runs["gene_id"])[0]
    transcript = runs.groupby(["transcript_id", "gene", "contig", "minus"], sort=False).ngroup()
    number = transcript.to_numpy()[exons["transcript"]]
    order = np.argsort(number << 32 | exons["start"].to_numpy())
    number = number[order]
    starts, ends, firsts = merge_intervals(
        (number << 32) + exons["start"].to_numpy()[order],
        (number << 32) + exons["end"].to_numpy()[order],
        gap=1,
    )
    number = number[firsts]
    if len(number) == number[-1] + 1:
        raise InputError(
            f"{path} has no introns: every transcript is a single exon, so no read can be told "
            "to be unspliced. Give the GTF of the genome, not of a transcriptome or probe set."
        )
    return Annotation(
        path,
        genes=runs.drop_duplicates("gene")[["gene_id", "symbol"]].reset_index(drop=True),
        transcripts=runs[~transcript.duplicated()][["gene", "contig", "minus"]].reset_index(
            drop=True
        ),
        exons=pd.DataFrame(
            {"transcript": number, "start": starts - (number << 32), "end": ends - (number << 32)}
        ),
    )


def merge_intervals(
    starts: np.ndarray, ends: np.ndarray, gap: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Join sorted intervals at most `gap` apart. Also gives the first member of each."""
    reach = np.maximum.accumulate(ends)
    firsts = np.flatnonzero(np.r_[True, starts[1:] > reach[:-1] + gap])
    return starts[firsts], reach[np.r_[firsts[1:], len(ends)] - 1], firsts


def _contig_key(name: str) -> str:
    """Equal for chr1 and 1, for chrM and MT, and for chrUn_GL000195v1 and GL000195.1."""
    bare = name.lower().removeprefix("chr")
    if scaffold := re.fullmatch(r"[^_]+_([a-z]+\d+)v(\d+)(?:_random|_alt|_fix)?", bare):
        return ".".join(scaffold.groups())
    return "mt" if bare == "m" else bare


def match_contigs(
    names: Iterable[str], known: Iterable[str], path: PathLike, other: PathLike
) -> dict[str, str]:
    """For each contig name in `path`, its name in `other`. Those without one are left out."""
    names, exact = list(names), dict.fromkeys(known)
    taken = set(names)
    by_key = {_contig_key(name): name for name in exact if name not in taken}
    found = {name: name if name in exact else by_key.get(_contig_key(name)) for name in names}
    if not any(found.values()):
        raise InputError(
            f"{path} and {other} share no contig: the first has {', '.join(names[:3])}, the "
            f"second {', '.join(list(exact)[:3])}. Give files made for the same genome."
        )
    return {name: match for name, match in found.items() if match}


def place_transcripts(
    annotation: Annotation, lengths: Mapping[str, int], genome: PathLike
) -> pd.Series:
    """Each transcript's contig as `genome` names it, or NaN for one that is not there."""
    contigs = annotation.transcripts["contig"]
    placed = contigs.map(match_contigs(contigs.unique(), lengths, annotation.path, genome))
    ends = annotation.exons.groupby("transcript")["end"].max()
    # A gene may run across the origin of a circular organelle genome, which NCBI writes so.
    organelle = contigs.isin([c for c in contigs.unique() if _contig_key(c) in ("mt", "pt")])
    beyond = (ends > placed.map(lengths)) & ~organelle
    if beyond.any():
        first = ends[beyond].idxmax()
        raise InputError(
            f"{annotation.path} is of another genome build than {genome}: {beyond.sum():,} "
            f"transcripts lie past the end of their contig, as at {placed[first]}:"
            f"{ends[first]:,} of {lengths[placed[first]]:,}. Give the GTF of the same build."
        )
    return placed
