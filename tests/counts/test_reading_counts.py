import tracemalloc
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from count_files import dense, frame, make_counts, save_h5ad, save_loom, save_old_loom
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite

from veloflow import ledger
from veloflow.counts import clean_counts, load_dataset, read_counts, write_loom
from veloflow.errors import InputError


def save_own_loom(adata, path):
    write_loom(adata, path)
    return path


def changed(change, genes=200):
    adata = make_counts(genes=genes)
    adata.layers["spliced"] = change(dense(adata.layers["spliced"]))
    return adata


def to_size(counts, size=None):
    sizes = counts.sum(axis=1, keepdims=True)
    return counts / sizes * (size or np.median(sizes))


@given(
    cells=st.permutations(range(12)),
    genes=st.permutations(range(9)),
    storage=st.sampled_from([sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array, np.asarray]),
    dtype=st.sampled_from([np.uint16, np.int64, np.float32, np.float64]),
    save=st.sampled_from([save_h5ad, save_loom, save_old_loom, save_own_loom]),
)
def test_order_storage_and_format_do_not_change_the_counts(
    tmp_path, cells, genes, storage, dtype, save
):
    truth = make_counts(12, 9, ids=[f"célula {number}" for number in range(12)])
    stored = truth[cells, genes].copy()
    stored.layers = {k: storage(dense(v).astype(dtype)) for k, v in stored.layers.items()}
    read = read_counts(save(stored, tmp_path / "counts"))[truth.obs_names, truth.var_names]
    for layer in ("spliced", "unspliced"):
        pd.testing.assert_frame_equal(frame(read, layer), frame(truth, layer))
    assert list(read.var["gene_id"]) == list(truth.var["gene_id"])


def test_files_larger_than_one_block(tmp_path, monkeypatch):
    for module in ("loom", "h5ad"):
        monkeypatch.setattr(f"veloflow.counts.{module}.VALUES_PER_BLOCK", 100)
    truth = make_counts(150, 20)
    truth.layers["spliced"] = dense(truth.layers["spliced"])
    for save in (save_h5ad, save_loom, save_own_loom):
        assert frame(read_counts(save(truth, tmp_path / save.__name__))).equals(frame(truth))


def test_h5ad_from_before_anndata_0_7(tmp_path):
    truth = make_counts(5, 4)
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        rows = list(zip(truth.obs_names, [0, 1, 1, 0, 1], strict=True))
        file["obs"] = np.array(rows, [("index", "S16"), ("clusters", "i1")])
        file["var"] = np.array([(name,) for name in truth.var_names], [("index", "S5")])
        file["uns/clusters_categories"] = np.array([b"Alpha", b"Beta"])
        for name, layer in {"X": truth.layers["spliced"], **truth.layers}.items():
            group = file.create_group(name if name == "X" else f"layers/{name}")
            group.attrs.update(h5sparse_format="csr", h5sparse_shape=layer.shape)
            group.update(data=layer.data, indices=layer.indices, indptr=layer.indptr)
    read = load_dataset(tmp_path / "old.h5ad", cell_type="clusters")
    assert frame(read).equals(frame(truth))
    assert list(read.obs["clusters"]) == ["Alpha", "Beta", "Beta", "Alpha", "Beta"]


def test_velocyto_loom_is_read_and_written_as_loompy_sees_it(reference_data, tmp_path):
    theirs = reference_data / "bam/three_prime/velocyto.loom"
    write_loom(read_counts(theirs), tmp_path / "ours.loom")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import loompy

        with loompy.connect(theirs, "r") as a, loompy.connect(tmp_path / "ours.loom", "r") as b:
            for layer in ("spliced", "unspliced", "ambiguous"):
                assert np.array_equal(a.layers[layer][:, :], b.layers[layer][:, :])
            assert list(a.ca.CellID) == list(b.ca.CellID)
            assert list(a.ra.Gene) == list(b.ra.Gene)
            assert list(a.ra.Accession) == list(b.ra.Accession)


@pytest.mark.parametrize(
    ("nuclei", "spliced", "unspliced", "rule"),
    [
        (False, 5, 2, "spliced = mature + ambiguous, unspliced = nascent"),
        (True, 1, 6, "spliced = mature, unspliced = nascent + ambiguous"),
    ],
)
def test_kb_layers_are_mapped_by_a_recorded_rule(tmp_path, nuclei, spliced, unspliced, rule):
    adata = make_counts()
    unit = adata.layers["spliced"]
    adata.layers = {"Mature": unit, "NASCENT": 2 * unit, "ambiguous": 4 * unit}
    read = load_dataset(save_h5ad(adata, tmp_path / "kb.h5ad"), nuclei=nuclei)
    assert set(read.layers) == {"spliced", "unspliced"}
    assert np.array_equal(dense(read.layers["spliced"]), spliced * dense(unit))
    assert np.array_equal(dense(read.layers["unspliced"]), unspliced * dense(unit))
    assert read.uns["veloflow"]["layers"] == rule


def test_a_barcode_list_chooses_the_cells(tmp_path):
    adata = make_counts()
    (tmp_path / "barcodes.tsv").write_text("".join(f"{name}-1\n" for name in adata.obs_names[5:9]))
    adata.obs_names = [f"day1:{name}x" for name in adata.obs_names]
    read = read_counts(save_loom(adata, tmp_path / "x.loom"), barcodes=tmp_path / "barcodes.tsv")
    assert frame(read).equals(frame(adata[5:9]))


def test_coordinates_in_a_looms_columns_become_an_embedding(tmp_path):
    x, y = np.arange(80.0).reshape(2, 40)
    read = read_counts(save_loom(make_counts(), tmp_path / "x.loom", TSNE2=y, TSNE1=x))
    assert np.array_equal(read.obsm["X_tsne"], np.column_stack([x, y]))


def test_missing_layers_are_named(tmp_path):
    adata = make_counts()
    adata.layers["introns"] = adata.layers.pop("unspliced")
    with pytest.raises(InputError, match=r"x\.h5ad needs the layers.*'introns', 'spliced'"):
        read_counts(save_h5ad(adata, tmp_path / "x.h5ad"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (np.log1p, "logarithms"),
        (lambda x: np.log1p(to_size(x)), "logarithms"),
        (lambda x: np.log1p(to_size(x, 1e4))[:, :120].repeat(2, axis=1)[:, :200], "logarithms"),
        (lambda x: np.log2(1 + to_size(x, 1e6)), "logarithms"),
        (lambda x: np.log1p(to_size(x * np.linspace(1, 2, 200), 1e4)), "logarithms"),
        (lambda x: x - x.mean(axis=0), "negative"),
        (lambda x: np.where(x == 3, np.nan, x), "NaN"),
        (np.zeros_like, "all zeros"),
    ],
)
def test_layers_that_are_no_counts_are_refused(tmp_path, change, cause):
    with pytest.raises(InputError, match=f"'spliced'.*{cause}"):
        read_counts(save_h5ad(changed(change), tmp_path / "x.h5ad"))


@pytest.mark.parametrize(
    "change",
    [
        to_size,
        lambda x: to_size(x, 1),
        lambda x: to_size(x, 100),
        lambda x: to_size(x, 1e4),
        lambda x: x * np.random.default_rng(0).uniform(0.2, 1, x.shape),
    ],
)
def test_normalised_and_fractional_counts_pass(tmp_path, change):
    adata = changed(change)
    np.testing.assert_allclose(
        frame(read_counts(save_h5ad(adata, tmp_path / "x.h5ad"))), frame(adata), rtol=1e-6
    )


@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_truncated_file_is_refused(tmp_path, kept):
    path = save_loom(make_counts(), tmp_path / "cut.loom")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=r"cut\.loom is not a whole"):
        read_counts(path)


def test_earlier_analyses_are_dropped_and_coordinates_kept(tmp_path):
    adata = make_counts()
    adata.X = np.log1p(dense(adata.layers["spliced"])) - 1
    adata.layers["Ms"] = adata.X
    adata.obs["initial_size_spliced"] = adata.obs["age"] = 1.0
    adata.var["highly_variable"] = False
    umap = np.arange(80.0).reshape(40, 2)
    adata.obsm = {"X_pca": umap, "UMAP": umap, "velocity_umap": umap, "X_scVI": umap}
    adata.obsp["distances"] = sparse.eye(40, format="csr")
    adata.uns["neighbors"] = {"params": {"n_neighbors": 3}}
    read = load_dataset(save_h5ad(adata, tmp_path / "x.h5ad"))
    assert read.X is None
    assert set(read.layers) == {"spliced", "unspliced"}
    assert (list(read.obs), list(read.obsp), list(read.uns)) == (["age"], [], ["veloflow"])
    assert "highly_variable" not in read.var
    assert set(read.obsm) == {"X_umap", "X_scVI"}
    assert np.array_equal(read.obsm["X_umap"], umap)


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0]])
def test_genes_that_share_a_symbol_stay_apart(tmp_path, order):
    adata = make_counts(genes=4)
    adata.var_names = ["Aldoa", "Aldoa", "Aldoa-1", "Ighd1-1"]
    read = read_counts(save_loom(adata[:, order].copy(), tmp_path / "x.loom"))
    var = read.var.sort_values("gene_id")
    assert list(var.index) == ["Aldoa", "Aldoa-2", "Aldoa-1", "Ighd1-1"]
    assert list(var["symbol"]) == list(adata.var_names)
    assert np.array_equal(frame(read)[var.index], frame(adata))


def test_ensembl_ids_keep_their_symbols(tmp_path):
    adata = make_counts(genes=3)
    ids = [f"{name}.7" for name in adata.var["gene_id"]]
    adata.var = pd.DataFrame({"SYMBOL": ["Ins1", None, "Gcg"]}, index=ids)
    var = read_counts(save_h5ad(adata, tmp_path / "x.h5ad")).var
    assert list(var.index) == list(var["gene_id"]) == ids
    assert list(var["symbol"]) == ["Ins1", ids[1], "Gcg"]


def test_cleaning_in_memory_leaves_the_callers_arrays_alone():
    adata = make_counts()
    given = adata.layers.pop("spliced")
    given.data[::2] = 0
    adata.layers["Spliced"], before = given, given.copy()
    clean = adata.layers["unspliced"]
    clean_counts(adata)
    assert np.array_equal(given.data, before.data)
    assert np.array_equal(dense(adata.layers["spliced"]), dense(before))
    assert np.shares_memory(adata.layers["unspliced"].data, clean.data)


def test_loading_holds_the_layers_less_than_twice(tmp_path):
    adata = make_counts(2000, 1500)
    size = sum(layer.data.nbytes + layer.indices.nbytes for layer in adata.layers.values())
    path = save_h5ad(adata, tmp_path / "x.h5ad")
    (tmp_path / "cells.csv").write_text(
        "cell,type\n" + "".join(f"{c},A\n" for c in adata.obs_names[1:])
    )
    tracemalloc.start()
    load_dataset(path, tmp_path / "cells.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.8 * size


def test_the_ledger_accounts_for_every_cell_and_gene(tmp_path):
    adata = load_dataset(save_h5ad(make_counts(), tmp_path / "x.h5ad"))
    ledger.note(adata, "preprocess", "cells", 3, "empty")
    ledger.note(adata, "preprocess", "genes", 0, "constant")
    ledger.note(adata, "preprocess", "genes", 10, "rare")

    again = anndata.read_h5ad(save_h5ad(adata[5:, 10:], tmp_path / "y.h5ad"))
    assert ledger.table(again).to_numpy().tolist() == [
        ["input", "cells", "in the input", 0, 40],
        ["preprocess", "cells", "empty", 3, 37],
        ["other", "cells", "removed outside veloflow", 2, 35],
        ["input", "genes", "in the input", 0, 30],
        ["preprocess", "genes", "rare", 10, 20],
    ]


def test_a_starsolo_folder_gives_the_same_counts_as_a_file(tmp_path):
    truth = make_counts()
    folder = tmp_path / "Solo.out/Velocyto/filtered"
    folder.mkdir(parents=True)
    for name, layer in {**truth.layers, "ambiguous": truth.layers["unspliced"]}.items():
        mmwrite(folder / f"{name}.mtx", layer.T.astype(int))
    (folder / "barcodes.tsv").write_text("".join(f"{name}\n" for name in truth.obs_names))
    features = (f"{id_}\t{name}\tGene Expression\n" for name, id_ in truth.var["gene_id"].items())
    (folder / "features.tsv").write_text("".join(features))
    read = load_dataset(tmp_path)
    for layer in ("spliced", "unspliced"):
        pd.testing.assert_frame_equal(frame(read, layer), frame(truth, layer))
