import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import veloflow
from veloflow import fields
from veloflow.edges import potential, unit
from veloflow.flow.kernels import step_cosines
from veloflow.flow.paga import paga


def followed_by_scvelo(fitted):
    adata = fitted.copy()
    with warnings.catch_warnings(action="ignore"):
        import scanpy
        import scvelo

        scvelo.tl.velocity_graph(adata, n_recurse_neighbors=1, show_progress_bar=False)
        scvelo.tl.velocity_embedding(adata, "umap", autoscale=False)
        scanpy.tl.paga(adata, "cell_type")
    return adata


@pytest.fixture(scope="module")
def by_scvelo(fitted_tree):
    return followed_by_scvelo(fitted_tree)


@pytest.mark.parametrize("method", ["deepvelo_oriented", "scvelo_stochastic"])
def test_the_velocity_graph_equals_scvelos(smoothed_tree, method):
    ours = smoothed_tree.copy()
    veloflow.velocity(ours, method)
    theirs = followed_by_scvelo(ours)
    for key in "velocity_graph", "velocity_graph_neg":
        assert abs(ours.uns[key] - theirs.uns[key]).max() < 1e-4


def test_arrows_point_where_scvelos_do(fitted_tree, by_scvelo):
    np.testing.assert_allclose(
        unit(fields.arrows(fitted_tree)), unit(by_scvelo.obsm["velocity_umap"]), atol=1e-2
    )


def test_paga_has_scanpys_connectivities_and_the_true_transitions(fitted_tree, by_scvelo):
    ours = fitted_tree.uns["paga"]
    assert abs(ours["connectivities"] - by_scvelo.uns["paga"]["connectivities"]).max() < 1e-9
    names = fields.cell_types(fitted_tree).cat.categories
    to, start = ours["transitions_confidence"].nonzero()
    found = set(zip(names[start], names[to], strict=True))
    assert found == set(map(tuple, fitted_tree.uns["transitions"]))


@pytest.mark.parametrize(("cosine", "links"), [(0.9, 2), (0.15, 2), (0.05, 0)])
def test_paga_finds_a_chain_from_weak_cosines_too(cosine, links):
    cells, steps = np.arange(300), np.r_[-5:0, 1:6]
    near = (cells[:, None] + steps).clip(0, 299)
    found = paga(cells // 100, near, cosine * np.sign(near - cells[:, None]))
    to, start = found["transitions_confidence"].nonzero()
    assert list(zip(start, to, strict=True)) == [(0, 1), (1, 2)][:links]


def test_pseudotime_follows_true_time(fitted_tree):
    obs = fitted_tree.obs
    assert obs["velocity_pseudotime"].corr(obs["true_time"], method="spearman") > 0.97


@given(st.integers(0, 2**32 - 1), st.integers(3, 30))
def test_a_potential_is_recovered_from_its_differences(seed, cells):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=cells)
    source, target = np.nonzero((rng.random((cells, cells)) < 0.2) | np.eye(cells, k=1, dtype=bool))
    rises = sparse.csr_matrix((truth[target] - truth[source], (source, target)), (cells, cells))
    found = potential(rises)
    np.testing.assert_allclose(found - found.mean(), truth - truth.mean(), atol=1e-2)


@given(st.integers(0, 2**32 - 1), st.booleans())
def test_step_cosines_equal_the_plain_formula(seed, centre):
    rng = np.random.default_rng(seed)
    points, vectors = rng.normal(size=(2, 12, 9))
    near, columns = rng.integers(12, size=(12, 4)), np.arange(9) % 3 > 0
    steps, arrows = (points[near] - points[:, None])[..., columns], vectors[:, None, columns]
    if centre:
        steps, arrows = (x - x.mean(axis=2, keepdims=True) for x in (steps, arrows))
    found = step_cosines(points, vectors, near, columns, centre=centre)
    np.testing.assert_allclose(found, (unit(steps) * unit(arrows)).sum(axis=2), atol=1e-4)
