import warnings

import anndata
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial import KDTree

from veloflow.errors import InputError
from veloflow.fate_mapping import gpcca
from veloflow.fate_mapping.absorption import IllConditionedError, absorption
from veloflow.fate_mapping.kernel import transition_matrix


@pytest.fixture(scope="module")
def cellrank():
    with warnings.catch_warnings(action="ignore"):
        import cellrank
    return cellrank


@pytest.fixture(scope="module")
def spreading():
    """Cells along a line that move away from its middle, with cosines on the neighbour edges."""
    rng = np.random.default_rng(0)
    position, axis = np.linspace(-3, 3, 200), rng.normal(size=8)
    spliced = np.outer(position, axis) + rng.normal(0, 0.3, (200, 8))
    velocity = np.outer(np.sign(position), axis) + rng.normal(0, 0.5, (200, 8))
    velocity[100] = 0
    near = KDTree(spliced).query(spliced, 11)[1][:, 1:]
    graph = sparse.csr_matrix((rng.uniform(0.2, 1, 2000), near.ravel(), range(0, 2001, 10)))
    graph = graph + graph.T
    cosines = graph.tocoo(copy=True)
    cosines.data = np.array(
        [
            np.corrcoef(velocity[i], spliced[j] - spliced[i])[0, 1] if i != 100 else 0
            for i, j in zip(*cosines.coords, strict=True)
        ]
    )
    cosines = cosines.tocsr()
    return anndata.AnnData(
        spliced,
        layers={"Ms": spliced, "velocity": velocity},
        obsp={"distances": graph, "connectivities": graph},
        uns={"velocity_graph": cosines.maximum(0), "velocity_graph_neg": cosines.minimum(0)},
    )


def test_the_walk_and_its_probabilities_equal_cellranks(cellrank, spreading):
    kernels = cellrank.kernels
    velocity = kernels.VelocityKernel(spreading).compute_transition_matrix(show_progress_bar=False)
    kernel = (
        0.8 * velocity + 0.2 * kernels.ConnectivityKernel(spreading).compute_transition_matrix()
    )
    ours = transition_matrix(spreading, 0.8)
    np.testing.assert_allclose(ours.toarray(), kernel.transition_matrix.toarray(), atol=1e-9)

    states = [np.arange(10), np.arange(190, 200)]
    estimator = cellrank.estimators.GPCCA(kernel)
    estimator.set_terminal_states({f"s{n}": spreading.obs_names[s] for n, s in enumerate(states)})
    estimator.compute_fate_probabilities(solver="direct", use_petsc=False, show_progress_bar=False)
    np.testing.assert_allclose(absorption(ours, states), estimator.fate_probabilities.X, atol=1e-6)


@pytest.mark.parametrize(("macrostates", "slepc"), [(2, True), (None, True), (2, False)])
def test_gpcca_finds_both_ends(cellrank, spreading, monkeypatch, macrostates, slepc):
    if not slepc:
        monkeypatch.setattr(gpcca, "find_spec", lambda name: None)
    states = gpcca.stable_macrostates(transition_matrix(spreading, 0.8), macrostates)
    left, right = sorted(states, key=np.mean)
    assert left.max() < 50
    assert right.min() > 150


def test_without_slepc_large_data_is_not_made_dense(monkeypatch):
    monkeypatch.setattr(gpcca, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="dense matrix of 50000 x 50000"):
        gpcca.stable_macrostates(sparse.identity(50_000, format="csr"), None)


def ruin(right):
    """A walk on a line that steps right with each cell's chance, and else left."""
    walk = sparse.diags([1 - right[1:], right[:-1]], [-1, 1], format="lil")
    walk[0, 0], walk[-1, -1] = 1 - right[0], right[-1]
    return walk.tocsr()


@given(st.integers(3, 60), st.floats(0.51, 0.9))
def test_probabilities_solve_the_gamblers_ruin(last, right):
    chances = absorption(ruin(np.full(last + 1, right)), [np.array([0]), np.array([last])])
    odds = (1 - right) / right
    expected = (1 - odds ** np.arange(last + 1)) / (1 - odds**last)
    np.testing.assert_allclose(chances, np.column_stack([1 - expected, expected]), atol=1e-5)
    assert chances.min() >= 0


def test_an_ill_conditioned_solve_is_caught():
    trap = ruin(np.where(np.arange(61) < 30, 0.95, 0.05))
    with pytest.raises(IllConditionedError):
        absorption(trap, [np.array([0]), np.array([60])])


def test_cells_cut_off_from_every_state_get_no_probability():
    walk = sparse.block_diag([ruin(np.full(5, 0.5))] * 2, format="csr")
    chances = absorption(walk, [np.array([0]), np.array([4])])
    np.testing.assert_allclose(chances[:, 1], [0, 0.25, 0.5, 0.75, 1, *[np.nan] * 5])
