"""Directed PAGA: which groups of cells are joined, and which way cells pass between them."""

import numpy as np
from scipy import sparse

LEAST_COSINE = 0.1
LEAST_CONFIDENCE = 0.01
TIME_SLACK = 0.1


def _strongest_pair(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each a and b, the largest over k of the weaker of first[a, k] and second[k, b]."""
    return np.array([np.minimum(row[:, None], second).max(axis=0) for row in first])


def paga(
    groups: np.ndarray, near: np.ndarray, cosines: np.ndarray, pseudotime: np.ndarray
) -> dict[str, sparse.csr_matrix]:
    """The matrices of `uns.paga`, by the rules of scanpy (Wolf et al. 2019) and scVelo.

    As in scVelo, `transitions_confidence[b, a]` is the confidence that a leads to b.
    """
    sizes = np.bincount(groups)
    count, edges = len(sizes), sizes * near.shape[1]
    pairs = groups[:, None] * count + groups[near]

    def between(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(chosen.ravel(), minlength=count**2).reshape(count, count)

    by_chance = np.outer(edges, sizes) / (len(groups) - 1)
    joined = between(pairs)
    connectivities = np.minimum(1, (joined + joined.T) / (by_chance + by_chance.T).clip(1e-12))
    np.fill_diagonal(connectivities, 0)

    group_time = (np.bincount(groups, pseudotime) / sizes.clip(1))[groups]
    later = pseudotime[near] > pseudotime[:, None]
    later &= group_time[near] > group_time[:, None] - TIME_SLACK
    passing = between(pairs[later & (cosines > LEAST_COSINE)])
    net = (passing - passing.T) / np.sqrt(np.outer(edges + sizes, edges + sizes)).clip(1)
    net[net < LEAST_CONFIDENCE] = 0
    # The weakest side of a triangle is a short cut, or sisters touching at their fork. Dropping it
    # thins the graph as scVelo's spanning tree does, but keeps loops.
    sides = (net, net), (net.T, net), (net, net.T)
    net[net < np.max([_strongest_pair(*pair) for pair in sides], axis=0)] = 0
    return {
        "connectivities": sparse.csr_matrix(connectivities),
        "connectivities_tree": -sparse.csgraph.minimum_spanning_tree(-connectivities),
        "transitions_confidence": sparse.csr_matrix(net.T),
    }
