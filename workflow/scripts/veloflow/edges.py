"""Values on the edges of a neighbour graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors along the last axis, scaled to length one. Zero stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-20)  # type: ignore[no-any-return]


def diffuse(averaging: sparse.csr_matrix, values: np.ndarray, steps: int) -> np.ndarray:
    for _ in range(steps):
        values = averaging @ values
    return values


def potential(rises: sparse.csr_matrix) -> np.ndarray:
    """The value per cell whose differences fit the stored entries best: t[j] - t[i] ~ rises[i, j].

    Each connected part has a mean near zero.
    """
    pattern = (np.ones(rises.nnz), rises.indices, rises.indptr)
    edges = sparse.csr_matrix(pattern, rises.shape)
    joined = edges + edges.T
    # The small excess on the diagonal pins down the constant that differences leave free.
    degree = np.asarray(joined.sum(axis=1)).ravel() + 1e-5
    inflow = np.asarray(rises.sum(axis=0, dtype=float) - rises.sum(axis=1, dtype=float).T).ravel()
    laplacian = sparse.diags(degree) - joined
    return cg(laplacian, inflow, rtol=1e-4, M=sparse.diags(1 / degree))[0]  # type: ignore[no-any-return]
