"""Ready counts of STARsolo, alevin-fry and kb, and the choice of cells."""

import gzip
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from read_cases import assert_close_to, count, random_sequences
from scipy import io, sparse

from veloflow.counts.folders import read_folder
from veloflow.errors import InputError
from veloflow.reads.cells import call_cells, read_barcodes

BARCODES, GENES = sorted(random_sequences(5, 16)), ["G1", "G2-U", "G3"]
MATURE, NASCENT, EITHER = np.random.default_rng(0).poisson([[[9]], [[4]], [[2]]], (3, 5, 3))


def write(folder, files):
    folder.mkdir(parents=True)
    for name, content in files.items():
        if name.endswith(".mtx"):
            io.mmwrite(folder / name, sparse.coo_matrix(content))
        else:
            (folder / name).write_text("".join(f"{line}\n" for line in content))
    return folder


def kb(folder):
    layers = {"mature": MATURE, "nascent": NASCENT, "ambiguous": EITHER}
    files = {f"{name}.mtx": layer for name, layer in layers.items()}
    files |= {"barcodes.txt": BARCODES, "genes.txt": GENES, "genes.names.txt": "abc"}
    return write(folder / "counts_unfiltered", {f"cells_x_genes.{k}": v for k, v in files.items()})


def alevin(folder):
    write(folder / "af_quant", {"gene_id_to_name.tsv": ["G3\tc", "G2-U\tb", "G1\ta"]})
    files = {
        "quants_mat.mtx": np.hstack([MATURE, NASCENT, EITHER]),
        "quants_mat_rows.txt": BARCODES,
        "quants_mat_cols.txt": [gene + suffix for suffix in ("", "-U", "-A") for gene in GENES],
    }
    return write(folder / "af_quant" / "alevin", files)


def starsolo(folder):
    layers = {"spliced": MATURE + EITHER, "unspliced": NASCENT, "ambiguous": 0 * EITHER}
    files = {f"{name}.mtx": layer.T for name, layer in layers.items()}
    features = [f"{gene}\t{name}\tGene Expression" for gene, name in zip(GENES, "abc", strict=True)]
    files |= {"barcodes.tsv": BARCODES, "features.tsv": features}
    return write(folder / "a_Solo.out" / "Velocyto" / "raw", files)


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize("program", [kb, alevin, starsolo])
def test_every_program_and_level_gives_the_same_counts(tmp_path, program, gzipped):
    matrices = program(tmp_path)
    for file in list(matrices.iterdir()) * gzipped:
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    for folder in (matrices, *(up for up in matrices.parents if up.is_relative_to(tmp_path))):
        counts = read_folder(folder)
        assert (list(counts.obs_names), list(counts.var_names)) == (BARCODES, GENES)
        assert list(counts.var["symbol"]) == [*"abc"]
        assert (counts.layers["spliced"].toarray() == MATURE + EITHER).all()
        assert (counts.layers["unspliced"].toarray() == NASCENT).all()
        assert counts.layers["ambiguous"].sum() == 0


@pytest.mark.parametrize("program", [kb, alevin])
def test_nuclei(tmp_path, program):
    counts = read_folder(program(tmp_path), nuclei=True)
    assert (counts.layers["spliced"].toarray() == MATURE).all()
    assert (counts.layers["unspliced"].toarray() == NASCENT + EITHER).all()


def test_barcode_list(tmp_path):
    (tmp_path / "cells.txt").write_text(f"{BARCODES[3]}-1\n{BARCODES[1]}-1\n")
    counts = read_folder(kb(tmp_path), barcodes=tmp_path / "cells.txt")
    assert (counts.layers["unspliced"].toarray() == NASCENT[[1, 3]]).all()


def test_unusable_folders(tmp_path):
    def refusal(folder):
        with pytest.raises(InputError) as error:
            read_folder(folder)
        return str(error.value)

    assert "no unspliced counts, only matrix.mtx" in refusal(
        write(tmp_path / "plain", {"matrix.mtx": MATURE})
    )
    (alevin(tmp_path / "a") / "quants_mat_cols.txt").write_text("\n".join("abcdefghi"))
    assert "not in USA mode" in refusal(tmp_path / "a")
    (kb(tmp_path / "k") / "cells_x_genes.barcodes.txt").write_text("ACGT\n")
    assert "is 5 x 3, but the lists beside it make it 1 x 3" in refusal(tmp_path / "k")
    matrix = starsolo(tmp_path / "s") / "unspliced.mtx"
    matrix.write_bytes(matrix.read_bytes()[:-20])
    assert "unspliced.mtx is truncated" in refusal(tmp_path / "s")


@pytest.mark.skipif(not shutil.which("STAR"), reason="STAR is not installed")
def test_output_of_the_real_starsolo(sim, tmp_path):
    (tmp_path / "genome.fa").write_bytes(gzip.decompress(sim.fasta.read_bytes()))
    (tmp_path / "on_list.txt").write_text("\n".join(sim.library.barcodes) + "\n")
    for name, path in {"R1.gz": sim.lane[0], "R2.gz": sim.lane[1], "genes.gtf": sim.gtf}.items():
        shutil.copy(path, tmp_path / name)
    for command in (
        "--runMode genomeGenerate --genomeFastaFiles genome.fa --sjdbGTFfile genes.gtf "
        "--genomeSAindexNbases 7",
        "--readFilesIn R2.gz R1.gz --readFilesCommand zcat --soloType CB_UMI_Simple "
        "--soloCBwhitelist on_list.txt --soloFeatures Gene Velocyto "
        "--outSAMtype BAM SortedByCoordinate --outSAMattributes NH CB UB "
        "--limitBAMsortRAM 100000000",
    ):
        star = ["STAR", "--genomeDir", "index", *command.split()]
        subprocess.run(star, cwd=tmp_path, check=True, capture_output=True)
    for folder in ("Solo.out", "Solo.out/Velocyto/raw"):
        counts = read_folder(tmp_path / folder)
        assert_close_to(counts, sim.truth, tolerance=0.03)
        assert list(counts.var["symbol"]) == sim.genome.symbols
    sample = count(tmp_path, bam=tmp_path / "Aligned.sortedByCoord.out.bam", gtf=sim.gtf)
    assert_close_to(sample.counts, sim.truth, tolerance=0.03)


@given(cells=st.integers(20, 5000), empty_per_cell=st.sampled_from([0, 2, 100]))
def test_cells_are_told_from_empty_droplets(cells, empty_per_cell):
    rng = np.random.default_rng(cells)
    molecules = np.r_[rng.lognormal(8, 0.3, cells), rng.poisson(40, empty_per_cell * cells)]
    order = rng.permutation(len(molecules))
    assert (call_cells(molecules[order]) == (order < cells)).all()


@pytest.mark.parametrize(
    "text",
    [
        "AAACCCGG-1\nTTTGGGCC-1\n",
        "\ufeffTTTGGGCC\r\n\r\n AAACCCGG \r\nAAACCCGG",
        '"","x"\n"1","AAACCCGG-1"\n"2","TTTGGGCC-1"\n',
        "Cells of run 3\nBarcode;Cluster\nAAACCCGG-1;T cell\nTTTGGGCC-1;NK\n",
        "a:AAACCCGGx\na:TTTGGGCCx\n",
        "a_AAACCCGG-1_2\na_TTTGGGCC-1_2\n",
    ],
)
def test_barcode_lists_as_users_save_them(tmp_path, text):
    (tmp_path / "cells.csv").write_bytes(text.encode())
    assert read_barcodes(tmp_path / "cells.csv") == ["AAACCCGG", "TTTGGGCC"]
