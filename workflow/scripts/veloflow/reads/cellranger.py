"""Where Cell Ranger keeps a sample's files."""

from pathlib import Path

from veloflow.errors import InputError
from veloflow.files import PathLike


def locate(path: PathLike) -> tuple[Path, Path | None]:
    """The BAM file, and for a Cell Ranger folder also the list of its cells."""
    given = Path(path)
    if not given.is_dir():
        return given, None
    outs = given / "outs" if (given / "outs").is_dir() else given
    names = ("possorted_genome_bam.bam", "gex_possorted_bam.bam", "sample_alignments.bam")
    bams = [file for name in names for file in (outs / name, outs / "count" / name)]
    bam = next((file for file in bams if file.exists()), None)
    if bam is None:
        raise InputError(
            f"{path} is a folder without {' or '.join(names)}. Name the BAM file itself, or run "
            "Cell Ranger with --create-bam=true."
        )
    return bam, min(bam.parent.glob("*filtered_*_bc_matri*/**/barcodes.tsv*"), default=None)
