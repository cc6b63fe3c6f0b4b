"""Directed PAGA: which groups of cells are joined, and which way cells pass between them."""

import numpy as np
from scipy import sparse

# Both are scVelo's. Edges are counted, not summed, since noisy methods have small cosines.
LEAST_COSINE, LEAST_CONFIDENCE = 0.1, 0.01


def _strongest_pair(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each a and b, the largest over k of the weaker of first[a, k] and second[k, b]."""
    return np.array([np.minimum(row[:, None], second).max(axis=0) for row in first])


def paga(groups: np.ndarray, near: np.ndarray, cosines: np.ndarray) -> dict[str, sparse.csr_matrix]:
    """The matrices of `uns.paga` (Wolf et al. 2019).

    As in scVelo, `transitions_confidence[b, a]` is the confidence that a leads to b.
    """
    sizes = np.bincount(groups)
    count, edges = len(sizes), sizes * near.shape[1]
    pairs = groups[:, None] * count + groups[near]

    def between(weights: np.ndarray) -> np.ndarray:
        return np.bincount(pairs.ravel(), weights.ravel(), count**2).reshape(count, count)

    by_chance = np.outer(edges, sizes) / (len(groups) - 1)
    joined = between(np.ones(near.shape))
    connectivities = np.minimum(1, (joined + joined.T) / (by_chance + by_chance.T).clip(1e-12))
    np.fill_diagonal(connectivities, 0)

    def surplus(weights: np.ndarray) -> np.ndarray:
        sums = between(weights)
        return sums - sums.T  # type: ignore[no-any-return]

    votes = np.sign(cosines) * (np.abs(cosines) > LEAST_COSINE)
    net = surplus(votes) / np.sqrt(np.outer(edges, edges)).clip(1)
    straightness = surplus(cosines).clip(0) / (joined + joined.T).clip(1)
    straightness[net < LEAST_CONFIDENCE] = 0
    # The side of a triangle that the flow crosses least straight is a short cut, or sisters lying
    # side by side. Dropping it thins the graph as scVelo's spanning tree does, but keeps loops.
    forth, back = straightness, straightness.T
    rivals = [_strongest_pair(*sides) for sides in ((forth, forth), (back, forth), (forth, back))]
    net[straightness <= np.max(rivals, axis=0)] = 0
    return {
        "connectivities": sparse.csr_matrix(connectivities),
        "connectivities_tree": -sparse.csgraph.minimum_spanning_tree(-connectivities),
        "transitions_confidence": sparse.csr_matrix(net.T),
    }
