import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import PCA

from veloflow.components import leading_components, principal_components


@given(st.integers(3, 80), st.integers(3, 80), st.integers(1, 12), st.integers(0, 99))
def test_components_equal_the_exact_ones_at_any_shape_and_rank(cells, genes, rank, seed):
    rng = np.random.default_rng(seed)
    matrix = (rng.normal(size=(cells, rank)) @ rng.normal(size=(rank, genes))).astype(np.float32)
    scores, sizes, axes = leading_components(matrix, 20, seed)
    left, exact, right = np.linalg.svd(matrix.astype(float), full_matrices=False)
    kept, error = len(sizes), 1e-4 * exact[0]
    np.testing.assert_allclose(sizes, exact[:kept], atol=error)
    best = left[:, :kept] * exact[:kept] @ right[:kept]
    np.testing.assert_allclose(scores * sizes @ axes.T, best, atol=error)


def test_coordinates_equal_scikit_learns_for_dense_and_sparse_values():
    rng = np.random.default_rng(0)
    values = rng.poisson(rng.gamma(1, size=(900, 5)) @ rng.gamma(1, size=(5, 400))).astype("f4")
    expected = PCA(30, svd_solver="randomized", random_state=4).fit_transform(values.astype(float))
    for stored in values, sparse.csr_matrix(values):
        found = principal_components(stored, 30, seed=4)
        assert np.corrcoef(found.T, expected.T).diagonal(30).min() > 0.99
        np.testing.assert_allclose(found.std(axis=0), expected.std(axis=0), rtol=0.01)


def test_equal_cells_lie_at_the_origin():
    assert not principal_components(np.ones((40, 20), np.float32), 5, seed=0).any()
