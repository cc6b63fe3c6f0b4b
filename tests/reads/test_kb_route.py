"""FASTQ files, and BAM files turned back into them, through the real kb."""

from dataclasses import replace

import pytest
from read_cases import (
    assert_close_to,
    count,
    random_sequences,
    read_sequences,
    shift_gtf,
    write_sequences,
)

from veloflow.errors import InputError
from veloflow.reads.chemistry import find_chemistry, read_on_list
from veloflow.reads.index import build_index
from veloflow.reads.kb import run_kb
from veloflow.reads.routes import Route
from veloflow.simulation.reads_files import write_fastq


@pytest.fixture(scope="module")
def reads(sim):
    return [read_sequences(path) for path in sim.lane]


def test_five_prime_library_in_two_lanes_one_of_them_swapped(sim, index, tmp_path):
    write_fastq(replace(sim.library, five_prime=True), tmp_path / "1.gz", tmp_path / "2.gz")
    both = [read_sequences(tmp_path / name) for name in ("1.gz", "2.gz")]
    lanes = [
        [write_sequences(tmp_path / f"{n}{ending}", file[lane::2]) for n, file in enumerate(both)]
        for lane, ending in enumerate([".fq", ".fq.gz"])
    ]
    sample = count(tmp_path / "scratch", lanes=[lanes[0], lanes[1][::-1]], index=index)
    assert_close_to(sample.counts, sim.truth)
    assert list(sample.counts.var["symbol"]) == sim.genome.symbols
    quality = sample.quality
    assert (quality["chemistry"], quality["strand"]) == ("10xv2", "reverse")
    assert quality["mapping_rate"] == pytest.approx(1 / 1.05, abs=0.002)
    assert sample.counts.layers["ambiguous"].nnz == 0
    assert not any((tmp_path / "scratch").iterdir())


def test_bam_back_to_fastq_as_nuclei(sim, index, tmp_path):
    sample = count(tmp_path, bam=sim.bam, index=index, bam_counter="kb", nuclei=True)
    assert (sample.quality["source"], sample.quality["counter"]) == ("bam", "kb")
    assert sample.quality["cells"] == sim.truth.n_obs
    found, truth = sample.counts[sim.truth.obs_names].layers, sim.truth.layers
    total = truth["spliced"] + truth["unspliced"]
    assert abs(found["spliced"] + found["unspliced"] - total).sum() < 0.01 * total.sum()
    # Only a molecule seen at a junction is then spliced: 3 junctions x 90 nt in some 800 nt.
    assert 0.25 < found["spliced"].sum() / truth["spliced"].sum() < 0.5


def test_sci_rna_seq3_with_both_barcode_lengths_in_two_wells(sim, index, reads, tmp_path):
    """Pairs of cells have the same barcodes, and differ only in their well."""
    ligation, rt = random_sequences(20, 10), random_sequences(20, 10, 1)
    ligation = [barcode[: 9 + n % 2] for n, barcode in enumerate(ligation)]
    cell_of = {barcode: n for n, barcode in enumerate(sim.truth.obs_names)}
    wells = [([], []), ([], [])]
    for tags, cdna in zip(*reads, strict=True):
        if tags[:16] in cell_of:
            well, n = divmod(cell_of[tags[:16]], 20)
            wells[well][0].append(f"{ligation[n]}CAGAGC{tags[16:24]}{rt[n]}T"[:34])
            wells[well][1].append(cdna)
    lanes = [
        [
            write_sequences(
                tmp_path / f"{sample_index}_R{n}.fq", file, comment=f" {n}:N:0:{sample_index}"
            )
            for n, file in enumerate(well, 1)
        ]
        for well, sample_index in zip(wells, ["AACC", "GGTT"], strict=True)
    ]
    counts = count(tmp_path, lanes=lanes, index=index, chemistry="sci-RNA-seq3").counts
    truth = sim.truth.copy()
    truth.obs_names = [
        a.ljust(10, "G") + b + well
        for well in ("AAAAAA", "AAAAAC")
        for a, b in zip(ligation, rt, strict=True)
    ]
    assert_close_to(counts, truth)


def test_long_barcodes_are_corrected_by_segment(sim, index, reads, tmp_path):
    (on_list,) = read_on_list(find_chemistry("BDWTA").on_list)
    truth, tags, cdna = sim.truth[:3].copy(), [], []
    own = dict(zip(truth.obs_names, on_list.take([0, 40_000, 800_000]).to_pylist(), strict=True))
    for number, (first, second) in enumerate(zip(*reads, strict=True)):
        if barcode := own.get(first[:16]):
            misread = "AC"[barcode[0] == "A"] + barcode[1:9] if number % 3 == 0 else barcode[:9]
            tags.append(misread + "T" * 12 + barcode[9:18] + "T" * 13 + barcode[18:] + first[16:24])
            cdna.append(second)
    lane = [write_sequences(tmp_path / f"R{n}.fq", file) for n, file in enumerate([tags, cdna], 1)]
    truth.obs_names = list(own.values())
    assert_close_to(
        count(tmp_path, lanes=[lane], index=index, chemistry="BDWTA").counts, truth, 0.02
    )


@pytest.mark.parametrize("chemistry", ["Smart-seq2", "Smart-seq3", "STORM-seq"])
def test_plates_have_a_cell_on_each_row(sim, index, reads, tmp_path, chemistry):
    truth, lanes = sim.truth[:2].copy(), []
    for name, barcode in zip(["B2", "A1"], truth.obs_names, strict=True):
        own = [(t[16:24], cdna) for t, cdna in zip(*reads, strict=True) if t[:16] == barcode]
        mates = [(u, r, r[::-1].translate(str.maketrans("ACGT", "TGCA"))) for u, r in own]
        pairs = {
            "Smart-seq2": [(r, mate) for r, mate in {u: (r, m) for u, r, m in mates}.values()],
            "Smart-seq3": [(f"ATTGCGCAATG{u}GGG{r}", mate) for u, r, mate in mates]
            + [(mate, r) for _, r, mate in mates],  # Reads without a UMI, which must not count.
            "STORM-seq": [(mate, f"{u}TATAGG{r}") for u, r, mate in mates],
        }[chemistry]
        files = zip((1, 2), zip(*pairs, strict=True), strict=True)
        lanes.append([write_sequences(tmp_path / f"{name}_R{n}.fastq.gz", s) for n, s in files])
    truth.obs_names = ["B2", "A1"]
    sample = count(tmp_path, lanes=lanes, index=index, chemistry=chemistry)
    assert_close_to(sample.counts, truth, tolerance=0.02)


def test_truncated_files_are_refused_past_the_sampled_reads(
    sim, index, reads, tmp_path, monkeypatch
):
    monkeypatch.setattr("veloflow.reads.fastq_check.SAMPLED_READS", 1000)
    monkeypatch.setattr("veloflow.reads.lines.BLOCK_BYTES", 100_000)
    first = write_sequences(tmp_path / "R1.fastq.gz", reads[0])
    second = write_sequences(tmp_path / "R2.fastq.gz", reads[1][:-1])
    arguments = {"lanes": [[first, second]], "index": index, "chemistry": "10xv2"}
    with pytest.raises(InputError, match=r"R2\.fastq\.gz is truncated: it ends after"):
        count(tmp_path / "scratch", **arguments)
    second.write_bytes(second.read_bytes()[:-5000])
    with pytest.raises(InputError, match=r"R2\.fastq\.gz is truncated or damaged"):
        count(tmp_path / "scratch", **arguments)
    assert not any((tmp_path / "scratch").iterdir())


def test_library_without_introns(sim, index, tmp_path):
    lane = [tmp_path / "1.fq.gz", tmp_path / "2.fq.gz"]
    write_fastq(replace(sim.library, unspliced=sim.library.unspliced * 0), *lane)
    with pytest.raises(InputError, match="no unspliced signal"):
        count(tmp_path, lanes=[lane], index=index, chemistry="10xv2")


@pytest.mark.parametrize("own_reads", [0, 100])
def test_reads_of_another_species(index, reads, tmp_path, monkeypatch, own_reads):
    monkeypatch.setattr("veloflow.reads.probe.WHOLE_GENOME_GENES", 60)
    cdna = reads[1][:own_reads] + random_sequences(2000 - own_reads, 90)
    lane = [write_sequences(tmp_path / f"{n}.fq", s) for n, s in enumerate([reads[0][:2000], cdna])]
    with pytest.raises(InputError, match=r"Only \d\.\d% of the reads.*another species"):
        count(tmp_path, lanes=[lane], index=index, chemistry="10xv2")


def test_gtf_of_another_build(sim, tmp_path, monkeypatch):
    def build(by):
        gtf = shift_gtf(sim.gtf, tmp_path / "old.gtf", by)
        build_index(sim.fasta, gtf, tmp_path / "index", scratch=tmp_path)

    with pytest.raises(InputError, match=r"another genome build.*past the end"):
        build(5000)
    build(60)
    with pytest.raises(InputError, match=r"join two exons.*another genome build"):
        count(tmp_path, lanes=[sim.lane], index=tmp_path / "index", chemistry="10xv2")
    monkeypatch.setattr("veloflow.reads.index.FEWEST_INTRONS", 100)
    with pytest.raises(InputError, match=r"only \d+% of its introns have a splice site"):
        build(60)


def test_truncated_genome(sim, tmp_path):
    (tmp_path / "genome.fa.gz").write_bytes(sim.fasta.read_bytes()[:-3000])
    with pytest.raises(InputError, match="truncated"):
        build_index(tmp_path / "genome.fa.gz", sim.gtf, tmp_path / "index", scratch=tmp_path)
    assert not (tmp_path / "index").exists()


def test_prebuilt_index_without_introns(sim, tmp_path):
    for name in ("index.idx", "t2g.txt"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"has no cdna\.txt and no nascent\.txt"):
        Route(name="a", lanes=[sim.lane], index=tmp_path).check(index_is_prebuilt=True)


def test_failure_that_kb_hides(tmp_path):
    with pytest.raises(RuntimeError, match=r"kb failed.*missing\.gtf"):
        run_kb("ref", ["-f1", "a", "-f2", "b", "missing.fa", "missing.gtf"], tmp_path, [], 1)
