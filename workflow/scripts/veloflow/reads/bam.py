"""Reading a BAM file in parts that threads can share. Nothing is written beside it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import oxbow
import pyarrow as pa
import pyarrow.compute as pc
import pysam

from veloflow.errors import InputError
from veloflow.files import PathLike

BATCH_READS = 1 << 17
SAMPLED_READS = 100_000
PAIRED, UNMAPPED, REVERSE, FIRST_MATE, NOT_PRIMARY = 0x1, 0x4, 0x10, 0x40, 0x900
OTHER_TAGS = {"XC": "XM", "CR": "UR", "CB": "UB", "BC": "U8"}

type Part = tuple[int, int]


@dataclass(frozen=True)
class Bam:
    path: Path
    lengths: dict[str, int]
    barcode_tag: str
    umi_tag: str
    start: int  # virtual offset of the first record
    indexed_records: int | None

    @property
    def chemistry(self) -> str:
        return f"from the tags {self.barcode_tag} and {self.umi_tag}"

    def parts(self, places: Iterable[tuple[int, int]]) -> list[Part]:
        """Ranges that cover the file, cut near each (contig, position) if there is an index."""
        cuts = {self.start, self.path.stat().st_size << 16}
        if self.indexed_records is not None:
            with pysam.AlignmentFile(str(self.path)) as file:
                for contig, position in places:
                    try:
                        if next(file.fetch(tid=contig, start=position), None) is not None:
                            cuts.add(file.tell())
                    except OSError as error:
                        raise self.damaged(error) from None
        return list(pairwise(sorted(cuts)))

    def batches(
        self, part: Part, fields: Sequence[str], limit: int | None = None
    ) -> Iterator[pa.RecordBatch]:
        """The fields, and NH, barcode and umi. A missing barcode or UMI is an empty string."""
        tags = [("NH", "i"), (self.barcode_tag, "Z"), (self.umi_tag, "Z")]
        scanner = oxbow.from_bam(self.path, fields=list(fields), tag_defs=tags).scanner()
        size = min(limit or BATCH_READS, BATCH_READS)
        try:
            stream = scanner.scan_virtual_ranges([part], batch_size=size, limit=limit)
            # Read through pyarrow, which lets other threads run meanwhile.
            for batch in pa.RecordBatchReader.from_stream(stream):
                hits, barcode, umi = batch["tags"].flatten()
                yield pa.record_batch(
                    {name: batch[name] for name in fields}
                    | {"NH": hits.fill_null(1), "barcode": _text(barcode), "umi": _text(umi)}
                )
        except (pa.ArrowException, OSError, ValueError) as error:
            raise self.damaged(error) from None

    def sample(self, parts: Sequence[Part], fields: Sequence[str]) -> pa.RecordBatch:
        """The first reads of every part, in the file's order."""
        limit = SAMPLED_READS // len(parts) + 1
        return pa.concat_batches([b for part in parts for b in self.batches(part, fields, limit)])

    def check_complete(self, records: int) -> None:
        if self.indexed_records not in (None, records):
            raise self.damaged(f"{records:,} records, of {self.indexed_records:,} in the index")

    def damaged(self, cause: object) -> InputError:
        return InputError(
            f"{self.path} is damaged, or its index belongs to another file ({cause}). "
            "Copy it again, and make its index anew with samtools index."
        )


def _text(tag: pa.Array) -> pa.Array:
    """STARsolo writes "-" where other programs leave the tag out."""
    return pc.if_else(pc.equal(tag, "-"), "", tag).fill_null("")


def is_tagged(reads: pa.RecordBatch) -> np.ndarray:
    lengths = [pc.binary_length(reads[name]).to_numpy() for name in ("barcode", "umi")]
    return (lengths[0] > 0) & (lengths[1] > 0)  # type: ignore[no-any-return]


def is_first_mate(flag: np.ndarray) -> np.ndarray:
    return flag & (PAIRED | FIRST_MATE) == PAIRED | FIRST_MATE  # type: ignore[no-any-return]


def open_bam(path: PathLike, barcode_tag: str = "CB", umi_tag: str = "UB") -> Bam:
    """Refuses a file that is truncated, empty, unaligned or not sorted by position."""
    try:
        with pysam.AlignmentFile(os.fspath(path), check_sq=False) as file:
            if not file.is_bam or not file.nreferences:
                raise ValueError("it is SAM, CRAM or unaligned")
            lengths, start = dict(zip(file.references, file.lengths, strict=True)), file.tell()
            order = file.header.to_dict().get("HD", {}).get("SO", "unknown")
            records = file.mapped + file.unmapped if file.has_index() else None
            places = [(r.reference_id % 2**32, r.reference_start) for r in islice(file, 2000)]
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} is truncated, or not a BAM file of aligned reads ({error}). "
            "Copy or download it again."
        ) from None
    if not places:
        raise InputError(f"{path} holds no reads. Check the aligner's log.")
    if order in ("unsorted", "queryname") or places != sorted(places):
        raise InputError(
            f"{path} is not sorted by position (its header says {order!r}). "
            "Sort it with samtools sort."
        )
    return Bam(Path(path), lengths, barcode_tag, umi_tag, start, records)


def check_tags(bam: Bam, sample: pa.RecordBatch) -> None:
    """Refuses a file without barcodes or UMIs, and names the tags that it has."""
    umis = sample["umi"].filter(is_tagged(sample))
    if pc.all(pc.match_substring_regex(umis, "^[ACGTN]+$"), min_count=1).as_py():
        return
    if len(umis):
        raise InputError(
            f"{bam.path}: the tag {bam.umi_tag} holds {umis[0]}, which is not a sequence. "
            "Set reads.umi_tag to the tag with the UMI."
        )
    with pysam.AlignmentFile(str(bam.path)) as file:
        found = {tag[0] for read in islice(file, 10_000) for tag in read.get_tags()}
    cures = [
        f"Set reads.barcode_tag: {barcode} and reads.umi_tag: {umi}."
        for barcode, umi in OTHER_TAGS.items()
        if {barcode, umi} <= found
    ]
    raise InputError(
        f"{bam.path} has no reads with the tags {bam.barcode_tag} and {bam.umi_tag}. Its tags "
        f"are: {', '.join(sorted(found)) or 'none'}. "
        + (cures[0] if cures else "STARsolo writes them with --outSAMattributes NH CB UB.")
    )
