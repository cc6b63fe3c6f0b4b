"""The check of a sample's FASTQ files that needs no reference: which read is which, of what kit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads import sci
from veloflow.reads.chemistry import DETECTED, SCI, Chemistry, find_chemistry, hit_rates
from veloflow.reads.fastq import read_head

SAMPLED_READS = 100_000
LEAST_HIT_RATE = 0.4
KMER = 31
SHORTEST_UMI = 10
FLEX_LINKER = "ACGCGGTTAGCACGTA"


@dataclass(frozen=True)
class CheckedFastq:
    chemistry: Chemistry
    lanes: list[list[PathLike]]  # each in the chemistry's order
    first_names: list[str]
    cdna_sample: pa.Array
    notes: list[str]
    source: str  # what to call the reads in a message
    corrected: bool = False  # whether an aligner has corrected the barcodes already


@dataclass(frozen=True)
class _Lane:
    paths: list[PathLike]
    reads: list[pa.Array]
    lengths: list[int]
    first_name: str

    def arrangements(self, files: int) -> list["_Lane"]:
        """Each way to choose and order so many files, the sheet's own way first."""
        return [
            replace(
                self,
                paths=[self.paths[n] for n in order],
                reads=[self.reads[n] for n in order],
                lengths=[self.lengths[n] for n in order],
            )
            for order in permutations(range(len(self.paths)), files)
        ]

    def __str__(self) -> str:
        return " and ".join(f"{p} ({n} nt)" for p, n in zip(self.paths, self.lengths, strict=True))


def check_fastq(
    lanes: Sequence[Sequence[PathLike]], *, chemistry: str = "auto", on_list: PathLike | None = None
) -> CheckedFastq:
    """Finds the chemistry and each file's part from the first reads, or refuses with the cause."""
    sampled = [_sample(list(paths), max(SAMPLED_READS // len(lanes), 1000)) for paths in lanes]
    given = None if chemistry.lower() == "auto" else find_chemistry(chemistry)
    if on_list is not None:
        if given is None:
            raise InputError("reads.on_list needs the sample's chemistry. Add it to the sheet.")
        given = replace(given, on_list=on_list)
    lowest: dict[str, float] = {}
    # After a given chemistry the usual ones are tried too, but only to word the refusal.
    for candidate in [*filter(None, [given]), *map(find_chemistry, DETECTED)]:
        if candidate.name not in lowest:
            rates, arranged = _arrange(candidate, sampled)
            lowest[candidate.name] = min(rates)
            if min(rates) >= LEAST_HIT_RATE:
                if given not in (None, candidate):
                    break
                return _accept(candidate, sampled, arranged)
            if max(rates) >= LEAST_HIT_RATE:
                raise InputError(
                    f"{sampled[int(np.argmax(rates))]} fit {candidate.name} with {max(rates):.0%} "
                    f"of their barcodes, but {sampled[int(np.argmin(rates))]} with only "
                    f"{min(rates):.0%}. The lanes of a sample must be of one library."
                )
    raise InputError(
        f"{sampled[0]} are not reads of {given.name if given else 'a known 10x chemistry'}. "
        f"Share of reads with a valid barcode: "
        f"{', '.join(f'{name} {rate:.0%}' for name, rate in lowest.items())}. Give the files R1 "
        "and R2, not the index reads I1 and I2, and correct `chemistry` in the sample sheet."
    )


def _sample(paths: list[PathLike], count: int) -> _Lane:
    for path in paths:
        if str(path).endswith((".bz2", ".lz4", ".zst")):
            raise InputError(f"kallisto cannot read {path}. Unpack it, or pack it with gzip.")
    names, reads = zip(*(read_head(path, count) for path in paths), strict=True)
    lengths = [int(np.median(pc.binary_length(file).to_numpy())) for file in reads]
    lane = _Lane(paths, list(reads), lengths, names[0])
    if any(pc.mean(pc.match_substring(file, FLEX_LINKER)).as_py() > 0.2 for file in reads):
        raise InputError(
            f"{lane} are reads of 10x Flex. Its probes bind only exons, so it has no unspliced "
            "signal and cannot give velocity."
        )
    # Mates share a name up to a last /1, .2 or the like.
    if len({re.sub(r"[/._]R?\d$", "", name.split()[0]) for name in names}) > 1:
        raise InputError(
            f"{lane} are not of one lane: their first reads are {' and '.join(names)}. "
            "Put each lane's own R1 and R2 on one row of the sample sheet."
        )
    if len(set(map(len, reads))) > 1:
        raise unequal_files(paths, [len(file) for file in reads])
    return lane


def unequal_files(paths: Sequence[PathLike], counts: Sequence[int]) -> InputError:
    shortest = int(np.argmin(counts))
    return InputError(
        f"{paths[shortest]} is truncated: it ends after {counts[shortest]:,} reads, and "
        f"{paths[int(np.argmax(counts))]} goes on. Copy or download it again."
    )


def _has_cdna(chemistry: Chemistry, lane: _Lane) -> bool:
    return any(lane.lengths[span.file] - span.start >= KMER for span in chemistry.cdna)


def _arrange(chemistry: Chemistry, lanes: list[_Lane]) -> tuple[list[float], list[_Lane]]:
    """Each lane in the order that fits the chemistry best, and how well it does."""
    options = [lane.arrangements(chemistry.files) for lane in lanes]
    if not all(options):
        raise InputError(
            f"{chemistry.name} has {chemistry.files} files for each lane. "
            f"Give the last as fastq_{chemistry.files} in the sample sheet."
        )
    every = [option for own in options for option in own]
    if chemistry.on_list is not None:
        rates = hit_rates(chemistry, [option.reads for option in every])
    elif chemistry.name == SCI:
        rates = [sci.linker_rate(option.reads[0]) for option in every]
    else:
        spans = (*chemistry.barcode, *chemistry.umi)
        rates = [
            float(_has_cdna(chemistry, o) and all(o.lengths[s.file] >= s.end for s in spans))
            for o in every
        ]
    scored = iter(zip(rates, every, strict=True))
    best = [
        max((next(scored) for _ in own), key=lambda pair: (pair[0], _has_cdna(chemistry, pair[1])))
        for own in options
    ]
    return [rate for rate, _ in best], [lane for _, lane in best]


def _accept(chemistry: Chemistry, given: list[_Lane], lanes: list[_Lane]) -> CheckedFastq:
    notes = []
    for before, lane in zip(given, lanes, strict=True):
        if not _has_cdna(chemistry, lane):
            raise InputError(
                f"{before} have the barcodes of {chemistry.name} but no cDNA read of {KMER} nt or "
                "more. One looks like an index read: give the files R1 and R2, not I1 or I2."
            )
        if lane.paths != before.paths:
            notes.append(f"The files were in the wrong order, and were taken as {lane}.")
    if chemistry.umi and chemistry.name != SCI:
        umi = chemistry.umi[-1]
        shortest = min(lanes, key=lambda lane: lane.lengths[umi.file])
        # kallisto would drop every read that ends within its UMI.
        if (length := shortest.lengths[umi.file]) < umi.end:
            if length - umi.start < SHORTEST_UMI:
                raise InputError(
                    f"{shortest} end before the UMI of {chemistry.name}, which reaches to base "
                    f"{umi.end}. Give the reads as they were before trimming."
                )
            chemistry = replace(chemistry, umi=(*chemistry.umi[:-1], umi._replace(end=length)))
            notes.append(f"The reads hold only {length - umi.start} bases of the UMI.")
    cdna = pa.concat_arrays([chemistry.cdna[0].cut(lane.reads) for lane in lanes])
    paths, names = [lane.paths for lane in lanes], [lane.first_name for lane in lanes]
    return CheckedFastq(chemistry, paths, names, cdna, notes, str(paths[0][chemistry.cdna[0].file]))
