"""The folder with kb's nac index: built from a genome and its GTF, or downloaded."""

import logging
import lzma
import os
import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pysam

from veloflow.downloads import download
from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.gtf import Annotation, place_transcripts, read_gtf
from veloflow.reads.kb import INDEX_FILES, run_kallisto, run_kb

logger = logging.getLogger(__name__)

# Small references are often transgenes or cut-outs, where splice sites prove little.
FEWEST_INTRONS = 20_000
LEAST_CANONICAL = 0.5


def build_index(
    fasta: PathLike, gtf: PathLike, folder: PathLike, *, scratch: PathLike, threads: int = 1
) -> None:
    """Refuses a GTF of another build. Contig names need not be spelt alike in the two files."""
    annotation = read_gtf(gtf)
    contigs = place_transcripts(annotation, _contig_lengths(fasta), fasta)
    exons = annotation.exons.join(annotation.transcripts.assign(contig=contigs), on="transcript")
    exons = exons.dropna()
    _check_splice_sites(exons, fasta, gtf)
    Path(scratch).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as name:
        work = Path(name)
        genome = work / ("genome.fa.gz" if os.fspath(fasta).endswith(".gz") else "genome.fa")
        genome.symlink_to(Path(fasta).resolve())
        _write_plain_gtf(annotation, exons, work / "genes.gtf")
        (work / "index").mkdir()
        logger.info("Indexing %d genes", exons["gene"].nunique())
        index, *lists = (f"index/{file}" for file in INDEX_FILES.values())
        # kb only cuts out the sequences: its own call of kallisto breaks on a comma in the path.
        options = ["-i", "NONE", "-f1", "cdna.fa", "-f2", "nascent.fa", genome.name, "genes.gtf"]
        run_kb("ref", options, work, lists, threads)
        options = ["-i", index, "-d", genome.name, "-T", "indexing", "cdna.fa", "nascent.fa"]
        run_kallisto(["index", "-t", threads, *options], work, [index])
        _publish(work / "index", folder)


def download_index(url: str, folder: PathLike, *, scratch: PathLike) -> None:
    """One of the archives that `kb ref -d` offers."""
    Path(scratch).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as name:
        archive, unpacked = Path(name, "index.tar.xz"), Path(name, "index")
        download(url, archive)
        try:
            with tarfile.open(archive, "r|xz") as tar:
                for member in tar:
                    if member.isfile() and (file := Path(member.name).name) in INDEX_FILES.values():
                        tar.extract(member.replace(name=file), unpacked, filter="data")
        except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
            raise InputError(f"{url} is not a whole archive ({error}). Try again.") from None
        if missing := [file for file in INDEX_FILES.values() if not (unpacked / file).exists()]:
            raise InputError(
                f"{url} is not a nac index: it has no {missing[0]}. Check the address."
            )
        _publish(unpacked, folder)


def _publish(made: Path, folder: PathLike) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for file in made.iterdir():
        shutil.move(file, Path(folder, file.name))


def _contig_lengths(fasta: PathLike) -> dict[str, int]:
    try:
        with pysam.FastxFile(os.fspath(fasta)) as contigs:
            lengths = {str(contig.name): len(contig.sequence or "") for contig in contigs}
    except (OSError, ValueError) as error:
        raise InputError(f"{fasta} is truncated or not FASTA ({error}). Copy it again.") from None
    if not lengths:
        raise InputError(f"{fasta} holds no sequence. Give the genome as FASTA.")
    return lengths


def _check_splice_sites(exons: pd.DataFrame, fasta: PathLike, gtf: PathLike) -> None:
    """Nearly all introns begin with GT, but only in the genome that they were drawn on."""
    before_intron = exons[exons["transcript"].duplicated(keep="last")]
    if len(before_intron) < FEWEST_INTRONS:
        return
    rows, canonical = before_intron.groupby("contig").indices, 0
    with pysam.FastxFile(os.fspath(fasta)) as contigs:
        for contig in contigs:
            own, bases = before_intron.iloc[rows.get(contig.name, [])], contig.sequence or ""
            canonical += sum(
                bases[end : end + 2].upper() == ("CT" if minus else "GT")
                for end, minus in zip(own["end"], own["minus"], strict=True)
            )
    if canonical < LEAST_CANONICAL * len(before_intron):
        raise InputError(
            f"{gtf} is of another genome build than {fasta}: only "
            f"{canonical / len(before_intron):.0%} of its introns have a splice site there. "
            "Give the GTF of the same build."
        )


def _write_plain_gtf(annotation: Annotation, exons: pd.DataFrame, path: Path) -> None:
    """Genes, transcripts and exons in the one dialect that kb is sure to read."""
    # kb gives a gene one place, so its copies elsewhere, as on the Y chromosome, are left out.
    places = exons[["contig", "minus"]]
    exons = exons[(places == places.groupby(exons["gene"]).transform("first")).all(axis=1)]
    genes = annotation.genes.replace(r"\s", "_", regex=True)
    about = ('gene_id "' + genes["gene_id"] + '"; gene_name "' + genes["symbol"] + '";').to_numpy()
    span = {"start": "min", "end": "max", "contig": "first", "minus": "first"}
    kinds = {
        "gene": exons.groupby("gene", as_index=False).agg(span),
        "transcript": exons.groupby(["gene", "transcript"], as_index=False).agg(span),
        "exon": exons,
    }
    with path.open("w", encoding="utf-8") as file:
        for kind, rows in kinds.items():
            file.writelines(
                f"{row.contig}\t.\t{kind}\t{row.start}\t{row.end}\t.\t{'+-'[row.minus]}\t.\t"
                + about[row.gene]
                + ("\n" if kind == "gene" else f' transcript_id "transcript{row.transcript}";\n')
                for row in rows.itertuples()
            )
