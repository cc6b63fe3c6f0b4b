"""Nearest neighbours, exact for ordinary data and by partition for large data."""

import numpy as np
import scipy
from scipy import sparse

from veloflow.threads import allowed_threads, in_threads

# Up to here a tree is done before scikit-learn has loaded.
TREE_UP_TO = 5000
EXACT_UP_TO = 30_000
CELLS_PER_PART = 400
PARTS_SEARCHED = 40


def search(points: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances to and positions of each query's k nearest points, nearest first."""
    if max(len(points), len(queries)) <= TREE_UP_TO:
        tree = scipy.spatial.KDTree(points, leafsize=64)
        distances, near = tree.query(queries, k, workers=allowed_threads())
        return distances.reshape(-1, k), near.reshape(-1, k)
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=k, algorithm="brute").fit(points).kneighbors(queries)  # type: ignore[no-any-return]


def _search_by_part(points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.cluster import MiniBatchKMeans

    parts = len(points) // CELLS_PER_PART
    model = MiniBatchKMeans(parts, init="random", batch_size=8192, max_iter=3, random_state=0)
    part = model.fit(points[sample_cells(len(points), 100 * parts, seed=0)]).predict(points)
    members = np.split(np.argsort(part, kind="stable"), np.cumsum(np.bincount(part))[:-1])
    members = [cells for cells in members if len(cells)]
    centres = np.array([points[cells].mean(axis=0) for cells in members])
    sizes = np.array([len(cells) for cells in members])
    distances, near = np.empty((len(points), k), np.float32), np.empty((len(points), k), np.int64)

    def search_part(cells: np.ndarray, around: np.ndarray) -> None:
        enough = np.searchsorted(np.cumsum(sizes[around]), PARTS_SEARCHED * CELLS_PER_PART) + 1
        candidates = np.concatenate([members[other] for other in around[:enough]])
        distances[cells], found = search(points[candidates], points[cells], k)
        near[cells] = candidates[found]

    in_threads(search_part, members, search(centres, centres, len(centres))[1])
    return distances, near


def nearest_others(points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances to and positions of each point's k nearest other points, nearest first."""
    k = min(k, len(points) - 1)
    exact = len(points) <= EXACT_UP_TO
    distances, near = search(points, points, k + 1) if exact else _search_by_part(points, k + 1)
    # Among twins a point need not come first, or at all, in its own list.
    others = near != np.arange(len(points))[:, None]
    others[others.all(axis=1), -1] = False
    return distances[others].reshape(-1, k).astype(np.float32), near[others].reshape(-1, k)


def edge_matrix(near: np.ndarray, values: np.ndarray | float = 1.0) -> sparse.csr_matrix:
    """Cells x cells, with `values` on the edges from each cell to the cells in its row."""
    cells, k = near.shape
    data = np.broadcast_to(values, near.shape).astype(np.float32).ravel()
    return sparse.csr_matrix((data, near.flatten(), np.arange(cells + 1) * k), (cells, cells))


def averaging(graph: sparse.csr_matrix) -> sparse.csr_matrix:
    """The matrix that averages each cell with the cells that `graph` joins it to."""
    joined = ((graph + sparse.identity(graph.shape[0], np.float32, "csr")) > 0).astype(np.float32)
    counts = np.diff(joined.indptr)
    joined.data /= np.repeat(counts, counts)
    return joined


def sample_cells(cells: int, most: int, seed: int) -> np.ndarray:
    """Sorted positions of all cells, or of `most` of them drawn at random."""
    return np.sort(np.random.default_rng(seed).permutation(cells)[:most])
