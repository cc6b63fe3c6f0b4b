"""CellRank's random walk over cells, from the cosines that the velocity graph already holds."""

import numpy as np
from anndata import AnnData
from scipy import sparse


def _stochastic(weights: sparse.csr_matrix) -> sparse.csr_matrix:
    weights.data /= np.repeat(np.asarray(weights.sum(axis=1)).ravel(), np.diff(weights.indptr))
    return weights


def velocity_kernel(adata: AnnData) -> sparse.csr_matrix:
    """A softmax of each cell's cosines, scaled by one over their median size."""
    cosines = sparse.csr_matrix(adata.uns["velocity_graph"] + adata.uns["velocity_graph_neg"])
    # The graph stores no zeros, so a cell without velocity would have nowhere to go.
    weights = (adata.obsp["distances"] != 0).astype(np.float64)
    if cosines.nnz:
        logits = cosines.astype(np.float64) / np.median(np.abs(cosines.data))
        logits.data = np.expm1(logits.data.clip(-30, 300))
        weights = weights.maximum(cosines != 0) + logits
    return _stochastic(sparse.csr_matrix(weights))


def connectivity_kernel(adata: AnnData) -> sparse.csr_matrix:
    """The neighbour graph, with the density of cells divided out."""
    graph = sparse.csr_matrix(adata.obsp["connectivities"]).astype(np.float64)
    graph.data /= np.asarray(graph.sum(axis=0)).ravel()[graph.indices]
    return _stochastic(graph)


def transition_matrix(adata: AnnData, velocity_weight: float) -> sparse.csr_matrix:
    mixed = velocity_weight * velocity_kernel(adata)
    return _stochastic(mixed + (1 - velocity_weight) * connectivity_kernel(adata))
