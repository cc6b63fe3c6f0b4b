"""UMAP's neighbour weights and layout (McInnes et al. 2018), and Leiden clusters.

umap-learn compiles for longer than a whole small run takes, in every process, so its two steps
are written here and compiled once.
"""

import numba
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from veloflow.communities import communities
from veloflow.nearest import edge_matrix, nearest_others, sample_cells, search

LANDMARKS = 10_000
EPOCHS = 200
REPULSIONS = 5
# The curve 1 / (1 + A d^2B) for scanpy's min_dist of 0.5.
A, B = 0.583, 1.334


def fuzzy_graph(distances: np.ndarray, near: np.ndarray) -> sparse.csr_matrix:
    """Weights that fall off beyond the nearest cell and sum to log2(k), made symmetric."""
    beyond = distances - distances[:, :1]
    total = np.log2(near.shape[1] + 1)
    typical = distances.mean(axis=1, keepdims=True) + 1e-12
    low, high = 1e-3 * typical, 10 * typical
    for _ in range(18):
        width = np.sqrt(low * high)
        too_wide = np.exp(-beyond / width).sum(axis=1, keepdims=True) > total
        low, high = np.where(too_wide, low, width), np.where(too_wide, width, high)
    directed = edge_matrix(near, np.exp(-beyond / width).clip(1e-30))
    return (directed + directed.T - directed.multiply(directed.T)).tocsr()


@numba.njit(cache=True, fastmath=True)
def _descend(
    points: np.ndarray, heads: np.ndarray, tails: np.ndarray, weights: np.ndarray, seed: int
) -> None:
    np.random.seed(seed)  # numba's own generator, apart from numpy's
    for epoch in range(EPOCHS):
        rate = 1 - epoch / EPOCHS
        for edge in range(len(heads)):
            if int(weights[edge] * (epoch + 1)) == int(weights[edge] * epoch):
                continue
            cell = heads[edge]
            for draw in range(REPULSIONS + 1):
                other = int(np.random.random() * len(points)) if draw else tails[edge]
                dx, dy = points[cell, 0] - points[other, 0], points[cell, 1] - points[other, 1]
                squared = dx * dx + dy * dy + 1e-9
                curve = A * np.float32(squared) ** np.float32(B)
                force = 2 * B / (1 + curve) * (1 / (1e-3 + squared) if draw else -curve / squared)
                for axis, delta in enumerate((dx, dy)):
                    move = rate * min(4.0, max(-4.0, force * delta))
                    points[cell, axis] += move
                    if not draw:
                        points[other, axis] -= move


def _spectral_start(graph: sparse.csr_matrix, points: np.ndarray, seed: int) -> np.ndarray:
    """Each connected part along its two slowest modes, around its place in the first two PCs."""
    start = points[:, :2].astype(np.float64)
    parts, part = sparse.csgraph.connected_components(graph)
    for cells in (np.flatnonzero(part == n) for n in range(parts)):
        piece = graph[cells][:, cells].astype(np.float64)
        scale = sparse.diags(np.asarray(piece.sum(axis=1)).ravel() ** -0.5)
        guess = np.random.default_rng(seed).random(len(cells))
        modes = eigsh(scale @ piece @ scale, 3, which="LA", tol=1e-4, v0=guess)[1][:, :2]
        modes = scale @ modes
        start[cells] = start[cells].mean(axis=0) + modes * start[cells].std() / modes.std(axis=0)
    return 10 * (start - start.min(axis=0)) / np.ptp(start, axis=0)  # type: ignore[no-any-return]


class Landmarks:
    """A sample of cells on which layout and clusters are found. The others follow their nearest."""

    def __init__(self, points: np.ndarray, neighbours: int, seed: int) -> None:
        self.seed = seed
        self.cells = sample_cells(len(points), LANDMARKS, seed)
        self.points = points[self.cells]
        self.graph = fuzzy_graph(*nearest_others(self.points, neighbours - 1))
        self.distances, self.nearest = search(self.points, points, 5)

    def umap(self) -> np.ndarray:
        layout = _spectral_start(self.graph, self.points, self.seed)
        edges = self.graph.tocoo()
        _descend(layout, edges.row, edges.col, edges.data, self.seed)
        weights = (self.distances + 1e-6) ** -2.0
        placed = np.einsum("ck,ckd->cd", weights, layout[self.nearest])
        placed /= weights.sum(axis=1, keepdims=True)
        placed[self.cells] = layout
        return placed.astype(np.float32)  # type: ignore[no-any-return]

    def clusters(self, resolution: float) -> np.ndarray:
        """Leiden communities, numbered from the largest."""
        labels = communities(self.graph, "leiden", resolution, self.seed)[self.nearest[:, 0]]
        return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]  # type: ignore[no-any-return]
