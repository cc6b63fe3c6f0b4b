"""A sample of the sheet on its way to counts: FASTQ by kb, and BAM by our counter or by kb."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.cellranger import locate
from veloflow.reads.cells import read_barcodes
from veloflow.reads.kb import check_index
from veloflow.reads.quality import Sample

if TYPE_CHECKING:
    from veloflow.reads.bam import Bam
    from veloflow.reads.bam_check import CheckedBam
    from veloflow.reads.fastq_check import CheckedFastq

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Route:
    """A sample's files, its reference, and the config's section `reads`.

    Each route imports its own libraries, so that no job waits for the other's.
    """

    name: str
    lanes: list[list[PathLike]] = field(default_factory=list)
    bam: PathLike | None = None
    barcodes: PathLike | None = None
    chemistry: str = "auto"
    strand: str = "auto"
    gtf: PathLike | None = None
    index: PathLike | None = None
    repeat_mask: PathLike | None = None
    nuclei: bool = False
    bam_counter: Literal["veloflow", "kb"] = "veloflow"
    barcode_tag: str = "CB"
    umi_tag: str = "UB"
    on_list: PathLike | None = None
    min_mapping_rate: float = 0.2

    def check(self, index_is_prebuilt: bool = False) -> dict[str, Any]:
        """What a sample of the reads shows without the index, or a refusal."""
        if self._uses_kb:
            index = self._required(self.index, "fasta and gtf, or index")
            if index_is_prebuilt:
                check_index(index)
        if self.barcodes:
            read_barcodes(self.barcodes)
        if self.bam is None:
            fastq = self._checked_fastq()
            kit = fastq.chemistry
            return {"chemistry": kit.name, "technology": kit.technology, "notes": fastq.notes}
        if self._uses_kb:
            from veloflow.reads.bam_to_fastq import check_for_kb

            return {"technology": check_for_kb(*self._opened_bam()).technology}
        return {"strand": self._checked_bam(*self._opened_bam()).strand}

    def count(self, scratch: PathLike, threads: int = 1) -> Sample:
        """`scratch` is a folder for working files, which is left empty."""
        Path(scratch).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=scratch) as work:
            return (self._count_by_kb if self._uses_kb else self._count_alignments)(work, threads)

    def _count_alignments(self, work: str, threads: int) -> Sample:
        from veloflow.reads.bam_counter import count_bam

        bam, barcodes = self._opened_bam()
        # Only an index lets threads share the file; making one pays from three threads on.
        if bam.indexed_records is None and threads > 2:
            logger.info("%s has no index, so one is made first", bam.path)
            bam = bam.indexed_in(work, threads)
        checked = self._checked_bam(bam, barcodes)
        return count_bam(checked, repeat_mask=self.repeat_mask, threads=threads)

    def _count_by_kb(self, work: str, threads: int) -> Sample:
        from veloflow.reads.fastq_counter import count_fastq

        if self.bam is None:
            checked, barcodes = self._checked_fastq(), self.barcodes
        else:
            from veloflow.reads.bam_to_fastq import bam_to_fastq

            bam, barcodes = self._opened_bam()
            checked = bam_to_fastq(bam, work, barcodes)
        sample = count_fastq(
            checked,
            self._required(self.index, "fasta and gtf, or index"),
            scratch=work,
            barcodes=barcodes,
            strand=self.strand,
            nuclei=self.nuclei,
            min_mapping_rate=self.min_mapping_rate,
            threads=threads,
        )
        sample.quality["source"] = "fastq" if self.bam is None else "bam"
        return sample

    @property
    def _uses_kb(self) -> bool:
        return self.bam is None or self.bam_counter == "kb"

    def _required(self, path: PathLike | None, keys: str) -> PathLike:
        if path is None:
            raise InputError(
                f"The reads of sample {self.name!r} need a reference. Give its data set "
                f"`reference` with {keys}; or give it no reference but `species` human or mouse."
            )
        return path

    def _checked_fastq(self) -> "CheckedFastq":
        from veloflow.reads.fastq_check import check_fastq

        return check_fastq(self.lanes, chemistry=self.chemistry, on_list=self.on_list)

    def _checked_bam(self, bam: "Bam", barcodes: PathLike | None) -> "CheckedBam":
        from veloflow.reads.bam_check import check_bam

        return check_bam(
            bam, self._required(self.gtf, "gtf"), barcodes=barcodes, strand=self.strand
        )

    def _opened_bam(self) -> tuple["Bam", PathLike | None]:
        from veloflow.reads.bam import open_bam

        assert self.bam is not None
        file, cells = locate(self.bam)
        return open_bam(file, self.barcode_tag, self.umi_tag), self.barcodes or cells
