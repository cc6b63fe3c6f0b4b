"""BAM files and annotations as users have them."""

import gzip
import shutil
from dataclasses import replace

import anndata
import h5py
import numpy as np
import pandas as pd
import pysam
import pytest
from read_cases import (
    assert_close_to,
    count,
    rewrite_bam,
    shift_gtf,
    write_alignments,
    write_exons,
)

from veloflow.errors import InputError
from veloflow.reads.matrices import LAYERS, molecules_per_barcode
from veloflow.reads.routes import Route
from veloflow.simulation.reads_files import write_bam


@pytest.fixture(scope="module")
def clean(sim, tmp_path_factory):
    return count(tmp_path_factory.mktemp("scratch"), bam=sim.bam, gtf=sim.gtf)


def assert_same(sample, clean):
    assert list(sample.counts.obs_names) == list(clean.counts.obs_names)
    for layer in LAYERS:
        found = sample.counts[:, clean.counts.var_names].layers[layer]
        assert (found != clean.counts.layers[layer]).nnz == 0


def refusal(sim, **arguments):
    """The message of the quick check."""
    with pytest.raises(InputError) as error:
        Route(name="a", **{"bam": sim.bam, "gtf": sim.gtf} | arguments).check()
    return str(error.value)


def test_counts_cells_and_quality_are_the_simulated_ones(sim, clean):
    assert_close_to(clean.counts, sim.truth)
    assert list(clean.counts.var["symbol"]) == sim.genome.symbols
    quality = clean.quality
    assert (quality["strand"], quality["cells"], quality["cells_from"]) == ("forward", 40, "knee")
    assert quality["mapping_rate"] == pytest.approx(1 / 1.05, abs=0.001)
    spliced, unspliced = (sim.truth.layers[name].sum() for name in ("spliced", "unspliced"))
    assert quality["shares"]["unspliced"] == pytest.approx(unspliced / (spliced + unspliced), 0.01)
    assert quality["knee"]["molecules"][0] == molecules_per_barcode(clean.counts).max()
    assert quality["knee"]["rank"][-1] > 4 * 40


def test_threads_batches_and_index_change_nothing(sim, clean, tmp_path, monkeypatch):
    monkeypatch.setattr("veloflow.reads.bam.BATCH_READS", 1000)
    assert_same(count(tmp_path, threads=3, bam=sim.bam, gtf=sim.gtf), clean)
    (tmp_path / "input").mkdir()
    alone = shutil.copy(sim.bam, tmp_path / "input")
    for threads in (1, 3):
        assert_same(count(tmp_path, threads, bam=alone, gtf=sim.gtf), clean)
    assert [file.name for file in (tmp_path / "input").iterdir()] == ["a.bam"]


def test_five_prime_library(sim, tmp_path):
    write_bam(replace(sim.library, five_prime=True), tmp_path / "b.bam")
    sample = count(tmp_path, bam=tmp_path / "b.bam", gtf=sim.gtf)
    assert sample.quality["strand"] == "reverse"
    assert_close_to(sample.counts, sim.truth)
    assert "as in a 5' library" in refusal(sim, bam=tmp_path / "b.bam", strand="forward")


def test_unstranded_library_is_counted_only_on_request(sim, tmp_path):
    def turn_half(read):
        read.is_reverse ^= read.reference_start % 2 == 0

    bam = rewrite_bam(sim.bam, tmp_path / "b.bam", turn_half)
    assert "no clear strand" in refusal(sim, bam=bam)
    assert_close_to(count(tmp_path, bam=bam, gtf=sim.gtf, strand="unstranded").counts, sim.truth)


def test_gtf_in_another_dialect(sim, clean, tmp_path):
    """Gzipped, CRLF, Ensembl's contig names, few attributes, any order, and a stray scaffold."""
    lines = [";".join(line.split(";")[:2])[3:] for line in sim.gtf.read_text().splitlines()]
    lines.append('KI270728.1\t.\texon\t1\t90\t.\t+\t.\tgene_id "x"; transcript_id "y";')
    np.random.default_rng(0).shuffle(lines)
    gtf = tmp_path / "genes.gtf.gz"
    gtf.write_bytes(gzip.compress("\r\n".join(["#!genome-build x", *lines]).encode()))
    assert_same(count(tmp_path, bam=sim.bam, gtf=gtf), clean)


@pytest.mark.parametrize(("in_bam", "in_gtf"), [("chrM", "MT"), ("MT", "chrM"), ("chrM", "chrM")])
def test_mitochondrial_genes_are_counted(tmp_path, in_bam, in_gtf):
    genes = [("A", "1", "+", [(1, 50), (99, 200)]), ("mt-Co1", in_gtf, "+", [(100, 900)])]
    read = in_bam, 800, "90M", 0, {"CB": "ACGTACGT", "UB": "AAAA"}
    bam = write_alignments(tmp_path / "a.bam", [read], {"chr1": 1000, in_bam: 1000})
    sample = count(tmp_path, bam=bam, gtf=write_exons(tmp_path / "g.gtf", genes), strand="forward")
    assert sample.counts[:, "mt-Co1"].X.sum() == 1


@pytest.mark.parametrize(("by", "cause"), [(60, "join its exons"), (5000, "past the end")])
def test_gtf_of_another_build(sim, tmp_path, by, cause):
    message = refusal(sim, gtf=shift_gtf(sim.gtf, tmp_path / "old.gtf", by))
    assert "another genome build" in message
    assert cause in message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace("chr", "NC_00000"), "share no contig"),
        (lambda text: text.replace('gene_id "', 'ID="'), "GFF3"),
        (lambda text: text.replace("\texon\t", "\tCDS\t"), "no exon lines"),
        (lambda text: text + "chr1\tx\texon\t5", "not GTF"),
        (lambda t: "\n".join(x for x in t.split("\n") if "exon_number 1;" in x), "no introns"),
    ],
)
def test_unusable_gtf(sim, tmp_path, change, cause):
    (tmp_path / "bad.gtf").write_text(change(sim.gtf.read_text()))
    assert cause in refusal(sim, gtf=tmp_path / "bad.gtf")


def test_probe_assay(sim, tmp_path):
    write_bam(replace(sim.library, unspliced=sim.library.unspliced * 0), tmp_path / "flex.bam")
    assert "no unspliced signal" in refusal(sim, bam=tmp_path / "flex.bam")


def test_other_tags_are_named_and_can_be_set(sim, clean, tmp_path):
    def drop_seq(read):
        read.set_tags([("XC", read.get_tag("CR")), ("XM", read.get_tag("UB"))])

    bam = rewrite_bam(sim.bam, tmp_path / "b.bam", drop_seq)
    assert "are: XC, XM. Set reads.barcode_tag: XC and reads.umi_tag: XM" in refusal(sim, bam=bam)
    assert_same(count(tmp_path, bam=bam, gtf=sim.gtf, barcode_tag="XC", umi_tag="XM"), clean)


def test_unsorted_file(sim, tmp_path):
    pysam.sort("-n", "-u", "-o", str(tmp_path / "b.bam"), str(sim.bam))
    assert "not sorted by position (its header says 'queryname')" in refusal(
        sim, bam=tmp_path / "b.bam"
    )


def test_truncated_or_damaged_file(sim, tmp_path):
    whole, bam = sim.bam.read_bytes(), tmp_path / "b.bam"
    bam.write_bytes(whole[: len(whole) // 2])
    assert "truncated" in refusal(sim, bam=bam)
    # Cut short, but with the end marker of a whole file; and with a stretch overwritten.
    for damaged in (whole[:-9000] + whole[-28:], whole[:-9000] + bytes(50) + whole[-8950:]):
        bam.write_bytes(damaged)
        for threads in (1, 3):
            with pytest.raises(InputError, match="damaged"):
                count(tmp_path, threads, bam=bam, gtf=sim.gtf)


def test_index_of_another_file(sim, tmp_path):
    write_bam(replace(sim.library, seed=5), tmp_path / "b.bam")
    shutil.copy(sim.bam, tmp_path / "b.bam")
    with pytest.raises(InputError, match="index belongs to another file"):
        count(tmp_path, bam=tmp_path / "b.bam", gtf=sim.gtf)


def test_barcode_list_chooses_the_cells(sim, clean, tmp_path):
    wanted = [*clean.counts.obs_names[:5], "T" * 16]
    listed = tmp_path / "barcodes.tsv.gz"
    listed.write_bytes(gzip.compress("".join(f"{cell}-1\n" for cell in wanted).encode()))
    counts = count(tmp_path, bam=sim.bam, gtf=sim.gtf, barcodes=listed).counts
    assert list(counts.obs_names) == wanted
    assert (counts.X[:5] != clean.counts.X[:5]).nnz == counts.X[5].nnz == 0


def test_barcode_list_of_another_sample(sim, tmp_path):
    listed = tmp_path / "barcodes.tsv"
    listed.write_text("T" * 16)
    assert f"it lists {'T' * 16}, and the sample has" in refusal(sim, barcodes=listed)
    listed.write_text("\n".join(sim.library.barcodes[39:]))
    with pytest.raises(InputError, match="not this sample's"):
        count(tmp_path, bam=sim.bam, gtf=sim.gtf, barcodes=listed)


def test_missing_pieces_are_named(sim, tmp_path):
    assert "without possorted_genome_bam.bam" in refusal(sim, bam=tmp_path)
    assert "need a reference" in refusal(sim, gtf=None)


@pytest.mark.filterwarnings("ignore::anndata.OldFormatWarning")
@pytest.mark.parametrize(
    ("name", "strand"), [("three_prime", "forward"), ("five_prime", "reverse")]
)
def test_real_cell_ranger_folder(reference_data, tmp_path, name, strand):
    folder = reference_data / "bam" / name
    sample = count(tmp_path, bam=folder / "outs", gtf=folder.parent / "genes.gtf.gz")
    counts = sample.counts
    assert (sample.quality["strand"], sample.quality["cells_from"]) == (strand, "list")

    mitochondrial = counts.var["symbol"].str.startswith("mt-")
    nuclear = counts[:, ~mitochondrial]
    with h5py.File(folder / "velocyto.loom") as loom:
        cells = pd.Index(loom["col_attrs/CellID"].asstr()).str.extract(":([ACGT]+)")[0]
        genes = loom["row_attrs/Accession"].asstr()[:]
        theirs = {
            layer: pd.DataFrame(loom["layers"][layer][:].T, cells, genes, dtype=int).loc[
                nuclear.obs_names, nuclear.var_names
            ]
            for layer in LAYERS
        }
    molecules = sum(table.to_numpy().sum() for table in theirs.values())
    for layer, table in theirs.items():
        assert np.abs(nuclear.to_df(layer) - table).to_numpy().sum() <= 0.03 * molecules

    ranger = anndata.read_h5ad(folder / "cellranger.h5ad")
    ranger.obs_names, ranger.var_names = ranger.obs_names.str[:-2], list(ranger.var["gene_ids"])
    total = sum(counts.to_df(layer) for layer in LAYERS)
    expected = ranger.to_df().loc[total.index, total.columns]
    assert np.corrcoef(total.to_numpy().ravel(), expected.to_numpy().ravel())[0, 1] >= 0.98
    assert (
        total.loc[:, mitochondrial].sum().sum() > 0.9 * expected.loc[:, mitochondrial].sum().sum()
    )
