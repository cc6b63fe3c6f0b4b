"""Reading a BAM file in parts that threads can share. Nothing is written beside it."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import oxbow
import pyarrow as pa
import pyarrow.compute as pc
import pysam

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.bam_header import BehindHeader, plain_header

BATCH_READS = 1 << 17
SAMPLED_READS = 100_000
UNINDEXED_HEAD = 2_000_000
INDEX_WINDOW = 1 << 14
PAIRED, UNMAPPED, REVERSE, FIRST_MATE, NOT_PRIMARY = 0x1, 0x4, 0x10, 0x40, 0x900
OTHER_TAGS = {"XC": "XM", "CR": "UR", "CB": "UB", "BC": "U8"}

type Part = tuple[int, int]


@dataclass(frozen=True)
class Bam:
    path: Path
    lengths: dict[str, int]
    barcode_tag: str
    umi_tag: str
    header: bytes
    start: int  # virtual offset of the first record
    indexed_records: int | None
    index: str | None = None  # unless it lies beside the file

    @property
    def chemistry(self) -> str:
        return f"from the tags {self.barcode_tag} and {self.umi_tag}"

    def parts(self, places: Iterable[tuple[int, int]]) -> list[Part]:
        """Ranges that cover the file, cut near each (contig, position) if there is an index."""
        cuts = {self.start, self.path.stat().st_size << 16}
        if self.indexed_records is not None:
            try:
                with pysam.AlignmentFile(str(self.path), index_filename=self.index) as file:
                    # Within a window of the index, a position is found only by reading up to it.
                    for contig, position in {(c, p - p % INDEX_WINDOW) for c, p in places}:
                        if next(file.fetch(tid=contig, start=position), None) is not None:
                            cuts.add(file.tell())
            except OSError:
                raise self.damaged("the index leads to no read") from None
        return list(pairwise(sorted(cuts)))

    def batches(
        self, part: Part, fields: Sequence[str], limit: int | None = None
    ) -> Iterator[pa.RecordBatch]:
        """The fields, with rname as a number, and NH, barcode and umi. Missing text is ""."""
        tags = [("NH", "i"), (self.barcode_tag, "Z"), (self.umi_tag, "Z")]
        size = min(limit or BATCH_READS, BATCH_READS)
        shifted = tuple(offset + (len(self.header) << 16) for offset in part)
        with io.BufferedReader(BehindHeader(self.header, self.path)) as file:
            try:
                scanner = oxbow.from_bam(lambda: file, fields=list(fields), tag_defs=tags).scanner()
                stream = scanner.scan_virtual_ranges([shifted], batch_size=size, limit=limit)
                # Read through pyarrow, which lets other threads run meanwhile.
                for batch in pa.RecordBatchReader.from_stream(stream):
                    yield _flatten(batch)
            except (pa.ArrowException, OSError, ValueError) as error:
                raise self.damaged(error) from None

    def sample(self, parts: Sequence[Part], fields: Sequence[str]) -> pa.RecordBatch:
        """The first reads of every part. A single part is read further, to reach more genes."""
        limit = SAMPLED_READS // len(parts) + 1 if len(parts) > 1 else UNINDEXED_HEAD
        reads = pa.concat_batches([b for part in parts for b in self.batches(part, fields, limit)])
        return reads.take(np.arange(0, len(reads), max(len(reads) // SAMPLED_READS, 1)))

    def indexed_in(self, folder: PathLike, threads: int) -> "Bam":
        """The same file, with an index that is made in `folder`."""
        index = os.path.join(folder, "reads.csi")
        try:
            pysam.index("-c", "-@", str(threads - 1), "-o", index, str(self.path.resolve()))
        except pysam.SamtoolsError as error:
            raise InputError(
                f"{self.path} is damaged or not sorted by position ({error.value.strip()}). "
                "Copy it again, or sort it with samtools sort."
            ) from None
        with pysam.AlignmentFile(str(self.path), index_filename=index) as file:
            return replace(self, indexed_records=file.mapped + file.unmapped, index=index)

    def check_complete(self, records: int) -> None:
        if self.indexed_records not in (None, records):
            raise self.damaged(f"{records:,} records, of {self.indexed_records:,} in the index")

    def damaged(self, cause: object) -> InputError:
        return InputError(
            f"{self.path} is damaged, or its index belongs to another file ({cause}). "
            "Copy it again, and make its index anew with samtools index."
        )


def _flatten(batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = dict(zip(batch.column_names, batch.columns, strict=True))
    hits, barcode, umi = columns.pop("tags").flatten()
    if (names := columns.get("rname")) is not None:
        columns["rname"] = names.dictionary.cast(pa.int32()).take(names.indices).fill_null(-1)
    tags = {"NH": hits.fill_null(1), "barcode": _text(barcode), "umi": _text(umi)}
    return pa.record_batch(columns | tags)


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
    header = plain_header(list(lengths.values()))
    return Bam(Path(path), lengths, barcode_tag, umi_tag, header, start, records)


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
