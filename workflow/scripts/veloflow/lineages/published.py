"""VeTra as its authors' script computes it (Weng, Kim and Won 2021)."""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from veloflow.edges import unit
from veloflow.errors import InputError
from veloflow.lineages.curves import principal_curve
from veloflow.lineages.tracing import Route, Tracing

# The script fixes this one, whatever threshold the links use.
_EXPANSION_COSINE = 0.7


def trace(
    positions: np.ndarray,
    arrows: np.ndarray,
    count: int,
    neighbours: int,
    min_size: int,
    cosine: float,
    expand: int,
) -> Tracing:
    """Link cells along their arrows, and gather the linked pieces into `count` trajectories."""
    tree, directions = KDTree(positions), unit(arrows)
    link = _links(tree, arrows, neighbours, cosine)
    component = _components(link, min_size)
    if component.max() + 1 < count:
        raise InputError(
            f"VeTra found {component.max() + 1} linked pieces of more than {min_size} cells, too "
            f"few for {count} trajectories. Lower count, min_size or cosine, or change neighbours."
        )
    group = _groups(np.hstack([positions, arrows]), component, count)
    routes = []
    for number in range(count):
        core = np.flatnonzero(group == number)
        near = _nearest(tree, positions[core], neighbours * expand)
        alike = np.einsum("ckd,cd->ck", directions[near], directions[core]) > _EXPANSION_COSINE
        cells = np.union1d(core, near[alike])
        curve = principal_curve(positions[cells])
        forward = (curve.tangents * arrows[cells]).sum() >= 0
        routes.append(Route(cells, curve.progress if forward else 1 - curve.progress))
    return Tracing(routes, link, component, group)


def _nearest(tree: KDTree, places: np.ndarray, count: int) -> np.ndarray:
    return tree.query(places, min(count, tree.n))[1].reshape(len(places), -1)  # type: ignore[no-any-return]


def _links(tree: KDTree, arrows: np.ndarray, neighbours: int, cosine: float) -> np.ndarray:
    """The cell that each cell moves to, or -1."""
    positions, directions, cells = tree.data, unit(arrows), np.arange(tree.n)
    near = _nearest(tree, positions + arrows, neighbours)
    alike = np.einsum("ckd,cd->ck", directions[near], directions) > cosine
    ahead = np.einsum("ckd,cd->ck", unit(positions[near] - positions[:, None]), directions)
    ahead[~alike | (near == cells[:, None])] = -np.inf
    best = ahead.argmax(1)
    return np.where(ahead[cells, best] > cosine, near[cells, best], -1)


def _components(link: np.ndarray, min_size: int) -> np.ndarray:
    """Each cell's weakly connected component, or -1 where that is too small."""
    linked = np.flatnonzero(link >= 0)
    graph = sparse.csr_array((np.ones(len(linked)), (linked, link[linked])), (len(link),) * 2)
    labels = connected_components(graph, connection="weak")[1]
    large = np.bincount(labels) > min_size
    return np.where(large, np.cumsum(large) - 1, -1)[labels]  # type: ignore[no-any-return]


def _groups(points: np.ndarray, component: np.ndarray, count: int) -> np.ndarray:
    """Each cell's group by complete linkage of the components, or -1."""
    if count == 1:
        return np.minimum(component, 0)  # type: ignore[no-any-return]
    order = np.argsort(component, kind="stable")
    bounds = np.searchsorted(component[order], np.arange(component.max() + 2))
    merges = linkage(_distances(points[order], bounds), "complete")
    return np.append(cut_tree(merges, count)[:, 0], -1)[component]  # type: ignore[no-any-return]


@njit(cache=True)
def _distances(points: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Directed Hausdorff distance from the smaller to the larger of each pair, condensed."""
    sizes = np.diff(bounds)
    distances = np.empty(len(sizes) * (len(sizes) - 1) // 2)
    pair = 0
    for first in range(len(sizes)):
        for second in range(first + 1, len(sizes)):
            small, large = (first, second) if sizes[first] < sizes[second] else (second, first)
            farthest = 0.0
            for i in range(bounds[small], bounds[small + 1]):
                nearest = np.inf
                for j in range(bounds[large], bounds[large + 1]):
                    squared = 0.0
                    for axis in range(points.shape[1]):
                        squared += (points[i, axis] - points[j, axis]) ** 2
                    nearest = min(nearest, squared)
                    if nearest <= farthest:
                        break
                farthest = max(farthest, nearest)
            distances[pair] = np.sqrt(farthest)
            pair += 1
    return distances
