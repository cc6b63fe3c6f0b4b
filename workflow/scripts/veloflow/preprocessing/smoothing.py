"""Averaging sparse counts over neighbours, straight into a dense layer."""

import numba
import numpy as np
from scipy import sparse

from veloflow.nearest import averaging


@numba.njit(parallel=True, cache=True)
def _average(
    starts: np.ndarray,
    joined: np.ndarray,
    row_starts: np.ndarray,
    genes: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    means: np.ndarray,
) -> None:
    for position in numba.prange(len(order)):
        cell = order[position]
        total = means[cell]
        for other in joined[starts[cell] : starts[cell + 1]]:
            # Unsigned positions spare the check for negative indices.
            for entry in range(np.uint64(row_starts[other]), np.uint64(row_starts[other + 1])):
                total[np.uint32(genes[entry])] += counts[entry]
        total /= np.float32(starts[cell + 1] - starts[cell])


def smoothed(counts: sparse.csr_matrix, connectivities: sparse.csr_matrix) -> np.ndarray:
    """scVelo's first-order moments: the mean over each cell and those joined to it."""
    graph = averaging(connectivities)
    # Neighbours read the same rows, which then stay in the processor's cache.
    order = sparse.csgraph.reverse_cuthill_mckee(graph, symmetric_mode=True).copy()
    means = np.zeros(counts.shape, np.float32)
    _average(graph.indptr, graph.indices, counts.indptr, counts.indices, counts.data, order, means)
    return means
