import pytest

import veloflow
from veloflow.simulation import simulate


@pytest.fixture(scope="session")
def smoothed_tree():
    adata = simulate(cells=600, genes=500, seed=11)
    veloflow.preprocess(adata, cell_type="cell_type")
    return adata


@pytest.fixture(scope="session")
def fitted_tree(smoothed_tree):
    adata = smoothed_tree.copy()
    veloflow.velocity(adata, unspliced=True, device="cpu")
    return adata
