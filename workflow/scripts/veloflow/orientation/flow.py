"""From each cell's noisy hint of where it is going to a flow along the neighbour graph."""

import numpy as np
from scipy import sparse

from veloflow.edges import diffuse, potential, unit
from veloflow.nearest import averaging, edge_matrix, nearest_others

NEIGHBOURS = 29
CELLS_PER_NEIGHBOUR = 15
ORDER_SMOOTHING = 15
LOOP_SMOOTHING = 3
SPEED_SMOOTHING = 2
LEAST_SPEED = 0.05


class Flow:
    """The symmetric neighbour graph of some cells, and their spliced coordinates."""

    def __init__(self, representation: np.ndarray, points: np.ndarray) -> None:
        # With few cells, the usual neighbourhood would span whole cell types.
        count = int(np.clip(len(points) // CELLS_PER_NEIGHBOUR, 5, NEIGHBOURS))
        directed = edge_matrix(nearest_others(representation, count)[1])
        self.graph = (directed + directed.T).tocsr()
        self.graph.sort_indices()  # so that its transpose lists the same edges in the same order
        self.averaging = averaging(self.graph)
        self.points = points
        self.degree = np.diff(self.graph.indptr)
        self.source = np.repeat(np.arange(len(points)), self.degree)
        self.target = self.graph.indices
        self.steps = points[self.target] - points[self.source]

    def _matrix(self, values: np.ndarray) -> sparse.csr_matrix:
        pattern = (values.astype(np.float32), self.graph.indices, self.graph.indptr)
        return sparse.csr_matrix(pattern, self.graph.shape)

    def _cell_mean(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.source, values) / self.degree  # type: ignore[no-any-return]

    def _way_ahead(self, rises: np.ndarray) -> np.ndarray:
        """Each cell's neighbours, weighted by how far they lie ahead of the average one."""
        weights = (rises - self._cell_mean(rises)[self.source]) / self.degree[self.source]
        return self._matrix(weights) @ self.points  # type: ignore[no-any-return]

    def along_edges(self, vectors: np.ndarray) -> np.ndarray:
        """Per edge, the product of its step with the mean vector at its two ends."""
        from_source = self._matrix(np.einsum("ed,ed->e", vectors[self.source], self.steps))
        reverse = from_source.T.tocsr()
        return (from_source.data - reverse.data) / 2  # type: ignore[no-any-return]

    def directions(self, hints: np.ndarray) -> np.ndarray:
        """Unit vectors along the graph that agree best with the hints.

        Single edges are noisy, so their evidence is split into an order of the cells, which pools
        it over long distances, and a rest. Smoothing cancels that rest, unless it runs in a loop.
        """
        rises = self.along_edges(hints)
        order = potential(self._matrix(rises))
        circling = rises - (order[self.target] - order[self.source])
        order = diffuse(self.averaging, order, ORDER_SMOOTHING)
        rises = order[self.target] - order[self.source]
        # The square root keeps one far neighbour from outvoting the near ones.
        typical = np.sqrt(self._cell_mean(rises**2))[self.source]
        forward = self._way_ahead(np.sign(rises) * np.sqrt(np.abs(rises) * typical))
        return unit(forward + diffuse(self.averaging, self._way_ahead(circling), LOOP_SMOOTHING))

    def speeds(self, directions: np.ndarray, hints: np.ndarray) -> np.ndarray:
        """How far each hint reaches along the flow, with a mean of about one."""
        reach = np.einsum("cd,cd->c", directions, hints)
        reach /= np.abs(reach).mean() + 1e-20
        return diffuse(self.averaging, reach, SPEED_SMOOTHING).clip(LEAST_SPEED)
