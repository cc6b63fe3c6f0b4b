import warnings

import numpy as np
import pytest
from anndata import AnnData
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

import veloflow
from veloflow import fields, ledger, nearest
from veloflow.errors import InputError
from veloflow.preprocessing import filters, layout
from veloflow.simulation import simulate


def small(topology="tree", **settings):
    return simulate(topology, **{"cells": 300, "genes": 200, "true_velocity": False} | settings)


def losses(adata, kind):
    table = ledger.table(adata).query("kind == @kind and lost > 0")
    return dict(zip(table["reason"], table["lost"], strict=True))


def test_genes_normalisation_and_smoothing_equal_scvelos():
    ours, theirs = small(), small()
    veloflow.preprocess(ours)
    theirs.X = theirs.layers["spliced"].copy()
    with warnings.catch_warnings(action="ignore"):
        import scvelo

        scvelo.pp.filter_and_normalize(theirs, min_shared_counts=20)
        theirs.obsp, theirs.uns["neighbors"] = ours.obsp, ours.uns["neighbors"]
        scvelo.pp.moments(theirs, n_neighbors=None)
    assert list(ours.var_names) == list(theirs.var_names)
    for layer in "Ms", "Mu":
        np.testing.assert_allclose(ours.layers[layer], theirs.layers[layer], rtol=1e-4, atol=1e-6)


def test_neighbour_weights_equal_umaps():
    points = np.random.default_rng(0).normal(size=(200, 5)).astype(np.float32)
    with warnings.catch_warnings(action="ignore"):
        from umap.umap_ import fuzzy_simplicial_set

        distances, near = nearest.search(points, points, 15)
        distances[:, 0] = 0
        expected = fuzzy_simplicial_set(
            points, 15, None, None, knn_indices=near, knn_dists=distances
        )[0]
    found = layout.fuzzy_graph(*nearest.nearest_others(points, 14))
    np.testing.assert_allclose(found.toarray(), expected.toarray(), atol=1e-3)


@pytest.mark.parametrize("landmarks", [10_000, 250])
def test_layout_keeps_neighbours_and_clusters_find_resting_types(monkeypatch, landmarks):
    monkeypatch.setattr(layout, "LANDMARKS", landmarks)
    moving, resting = small(cells=600), small("resting", cells=600, lineages=4)
    veloflow.preprocess(moving)
    veloflow.preprocess(resting)
    assert trustworthiness(moving.obsm["X_pca"], fields.embedding(moving), n_neighbors=15) > 0.9
    assert adjusted_rand_score(resting.obs["cell_type"], fields.cell_types(resting)) > 0.95


def test_the_users_labels_and_embedding_are_kept():
    adata = small()
    adata.obsm["tsne"] = positions = np.random.default_rng(0).random((300, 2))
    adata.obs["stage"] = np.where(np.arange(300) < 5, np.nan, np.arange(300) % 3)
    veloflow.preprocess(adata, cell_type="stage", embedding="tsne")
    np.testing.assert_array_equal(fields.embedding(adata), positions)
    assert (fields.cell_types(adata) == "unlabelled").sum() == 5
    assert "X_umap" not in adata.obsm


def test_empty_and_repeated_cells_and_constant_genes_are_dropped_and_counted():
    spliced, unspliced = (small().layers[name].toarray() for name in ("spliced", "unspliced"))
    spliced[:, 0] = unspliced[:, 0] = 3
    spliced[:2] = 0
    spliced[[5, 6, 7]] = spliced[4]
    adata = AnnData(layers={"spliced": spliced, "unspliced": unspliced})
    before = spliced.copy()
    veloflow.preprocess(adata)
    assert losses(adata, "cells") == {"no spliced counts": 2, "the same counts as another cell": 3}
    assert losses(adata, "genes")["the same count in every cell"] == 1
    assert adata.raw.shape == (295, 200)
    np.testing.assert_array_equal(spliced, before)


def test_quality_filters_and_chosen_types():
    adata = small(cells=600)
    adata.var_names = ["mt-Co1", *adata.var_names[1:]]
    counts = (adata.layers["spliced"] + adata.layers["unspliced"]).toarray()
    genes, share = (counts > 0).sum(axis=1), counts[:, 0] / counts.sum(axis=1)
    limit, kinds = float(np.quantile(share, 0.8)) + 1e-6, ["stem", "progenitor", "fate1 early"]
    wanted = adata.obs_names[(genes >= 60) & (share <= limit) & adata.obs["cell_type"].isin(kinds)]
    veloflow.preprocess(
        adata, cell_type="cell_type", min_genes=60, max_mito_share=limit, keep_cell_types=kinds
    )
    assert list(adata.obs_names) == list(wanted)
    assert sum(losses(adata, "cells").values()) == 600 - len(wanted)


def test_the_most_variable_genes_are_those_that_change():
    adata = small(cells=600, genes=400)
    truth = simulate(cells=600, genes=400).to_df("true_velocity").abs().max()
    changing = truth / (np.ravel(adata.layers["spliced"].mean(axis=0)) + 0.1) > 0.1
    veloflow.preprocess(adata, genes=80)
    assert adata.n_vars == 80
    assert changing[adata.var_names].mean() > 0.9 > changing.mean()


@given(st.integers(0, 1000))
def test_dispersions_equal_scanpys(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.gamma(0.5, rng.lognormal(0, 2, 150), (80, 150)))
    logged = sparse.csr_matrix(np.log1p(counts), dtype=np.float32)
    with warnings.catch_warnings(action="ignore"):
        import scanpy

        table = scanpy.pp.highly_variable_genes(AnnData(logged), inplace=False)
    found = filters.normalised_dispersions(logged)
    np.testing.assert_allclose(found, table["dispersions_norm"], atol=1e-3)


def test_harmony_mixes_batches():
    mixing = {}
    for representation in "pca", "harmony":
        adata = small(cells=600, genes=400, batches=2, depth=30)
        veloflow.preprocess(adata, representation=representation)
        mixing[representation] = adata.obs["sample_mixing"].mean()
    assert mixing["pca"] < 0.5 < 0.8 < mixing["harmony"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cell_type": "celltype"}, "Did you mean 'cell_type'"),
        ({"embedding": "tsne"}, "no coordinates 'tsne'"),
        ({"cell_type": "cell_type", "keep_cell_types": ["Stem"]}, "Did you mean 'stem'"),
        ({"min_genes": 5000}, "Only 0 of 300 cells.*under 5000 genes"),
        ({"min_shared_counts": 10**6}, "Only 0 of 200 genes"),
        ({"representation": "harmony"}, "needs a column `sample`"),
    ],
)
def test_mistakes_name_their_cause_and_leave_the_data_as_it_was(settings, message, as_saved):
    adata, untouched = small(), small()
    with pytest.raises(InputError, match=message):
        veloflow.preprocess(adata, max_cells=250, **settings)
    assert as_saved(adata) == as_saved(untouched)


@pytest.mark.parametrize("tree_up_to", [0, 40])
@given(seed=st.integers(0, 2**32 - 1), cells=st.integers(2, 40), k=st.integers(1, 10))
def test_nearest_others_are_the_nearest_even_among_twins(monkeypatch, tree_up_to, seed, cells, k):
    monkeypatch.setattr(nearest, "TREE_UP_TO", tree_up_to)
    points = np.random.default_rng(seed).integers(0, 3, (cells, 2)).astype(float)
    distances, near = nearest.nearest_others(points, k)
    exact = cdist(points, points)
    np.fill_diagonal(exact, np.inf)
    np.testing.assert_allclose(distances, np.sort(exact)[:, : near.shape[1]], atol=1e-5)
    np.testing.assert_allclose(distances, np.take_along_axis(exact, near, 1), atol=1e-5)


def test_search_by_part_finds_nearly_all_neighbours(monkeypatch):
    adata = small(cells=4000)
    veloflow.preprocess(adata, cell_type="cell_type", smooth=False)
    monkeypatch.setattr(nearest, "EXACT_UP_TO", 0)
    monkeypatch.setattr(nearest, "CELLS_PER_PART", 20)
    found = nearest.edge_matrix(nearest.nearest_others(adata.obsm["X_pca"], 29)[1])
    exact = sparse.csr_matrix(adata.obsp["distances"] > 0)
    assert found.multiply(exact).nnz / exact.nnz > 0.95
