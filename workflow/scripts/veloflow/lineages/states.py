"""Small groups of alike cells, and the flow between them. Later steps see only these states."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from anndata import AnnData
from scipy import sparse
from scipy.cluster.vq import kmeans, vq
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from veloflow import fields
from veloflow.edges import unit
from veloflow.nearest import edge_matrix, sample_cells

_CELLS_PER_STATE = 12
_MOST_STATES = 300
_CELLS_TO_FIT = 10_000
# Shares of the contact that the weaker-joined of two states has with its best partner.
_FIRM_CONTACT = 0.1
_BRIDGE_CONTACT = 0.02
_WIDEST_GAP = 2.5
_STRAY_SPREAD = 1.7
_STRAY_LOCALLY = 1.2
# A stray's edges are too weak for a short cut, but can still hold a sparse stretch together.
_STRAY_WEIGHT = 0.05
# A part rests if it is slower than this share of the mean speed.
_RESTING_SPEED = 0.25


@dataclass
class Field:
    """Cells as points with arrows, and each cell's nearest others."""

    points: np.ndarray
    arrows: np.ndarray
    near: np.ndarray


@dataclass
class States:
    """The square matrices are states x states.

    The unit of length is the usual radius of a cell's neighbourhood. Smaller shapes are noise.

    Attributes:
        of_cell: The state of each cell.
        contact: How many neighbour pairs join two states, relative to their sizes, or 0.
        distance: The straight distance between two centres.
        rise: For states in contact, how much of that distance goes with the flow.
    """

    of_cell: np.ndarray
    contact: np.ndarray
    distance: np.ndarray
    rise: np.ndarray

    @property
    def length(self) -> np.ndarray:
        """The distance between states in contact, and 0 between others."""
        return self.distance * (self.contact > 0)  # type: ignore[no-any-return]


def _smoothed(points: np.ndarray, near: np.ndarray) -> np.ndarray:
    return (points + edge_matrix(near) @ points) / (near.shape[1] + 1)  # type: ignore[no-any-return]


def velocity_field(adata: AnnData) -> Field:
    """The velocity graph as arrows in the space where the neighbours were found."""
    fields.require(adata, "method", "velocity")
    near = fields.neighbours(adata)
    points = fields.representation(adata)
    smoothed = _smoothed(points, near)
    graph = sparse.csr_array(adata.uns["velocity_graph"] + adata.uns["velocity_graph_neg"])
    cosines = graph[np.arange(len(near)).repeat(near.shape[1]), near.ravel()].reshape(near.shape)
    # Without centring, every arrow would lean towards the side that has more cells.
    cosines -= cosines.mean(1, keepdims=True)
    drift = np.zeros_like(smoothed)
    for cosine, column in zip(cosines.T, near.T, strict=True):
        drift += cosine[:, None] * unit(smoothed[column] - smoothed)
    return Field(points, unit(drift) * adata.obs["velocity_speed"].to_numpy()[:, None], near)


def draw_states(field: Field, draws: int, seed: int) -> Iterator[States]:
    """Several divisions of the same cells, each by k-means from another start."""
    points = _smoothed(field.points, field.near)
    settled = ~_strays(points, field.near)
    graph = edge_matrix(
        field.near, np.where(settled[:, None] & settled[field.near], 1, _STRAY_WEIGHT)
    )
    directions, speed = unit(field.arrows), np.linalg.norm(field.arrows, axis=1)
    radius = np.median(np.linalg.norm(field.points[field.near[:, -1]] - field.points, axis=1))
    for draw in range(draws):
        of_cell = _cluster(points, points[settled], seed * draws + draw)
        sizes = np.bincount(of_cell)
        means = sparse.csr_array((1 / sizes[of_cell], (of_cell, np.arange(len(points)))))
        contact = _contact((means @ graph @ means.T).toarray() * np.sqrt(np.outer(sizes, sizes)))
        centres, flow = means @ points / (radius or 1), means @ directions
        distance = cdist(centres, centres)
        ahead = flow @ centres.T - (flow * centres).sum(1, keepdims=True)
        rise = (ahead - ahead.T) / 2
        _close_gaps(contact, distance, (distance < _WIDEST_GAP) & (rise > distance / 2))
        moving = _in_moving_part(contact, means @ speed)
        yield States(of_cell, contact, distance, rise * (contact > 0) * moving)


def _strays(points: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Cells whose neighbours lie in different places, as a doublet's do. They make short cuts."""
    spread = np.mean([np.linalg.norm(points[column] - points, axis=1) for column in near.T], axis=0)
    # A region that is sparse throughout holds no strays. Many of a stray's neighbours are strays.
    around = np.quantile(spread[near], 0.25, axis=1)
    return (spread > _STRAY_SPREAD * np.quantile(spread, 0.75)) & (spread > _STRAY_LOCALLY * around)


def _cluster(points: np.ndarray, settled: np.ndarray, seed: int) -> np.ndarray:
    count = int(np.clip(len(points) // _CELLS_PER_STATE, min(len(points), 20), _MOST_STATES))
    sample = settled[sample_cells(len(settled), _CELLS_TO_FIT, seed)]
    guess = sample[sample_cells(len(sample), count, seed)]
    centres = kmeans(sample, guess, thresh=1e-3 * sample.std(0).mean())[0]
    blocks = np.array_split(points, len(points) // _CELLS_TO_FIT + 1)
    nearest = np.concatenate([vq(block, centres)[0] for block in blocks])
    return np.unique(nearest, return_inverse=True)[1]


def _in_moving_part(contact: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """Speed is judged by whole parts: slow mature cells still show where their lineage ends."""
    part = connected_components(contact > 0)[1]
    pace = np.bincount(part, speed) / np.bincount(part)
    return pace[part] > _RESTING_SPEED * speed.mean()


def _contact(pairs: np.ndarray) -> np.ndarray:
    """Weak contacts are short cuts between branches, unless nothing else joins their states."""
    np.fill_diagonal(pairs, 0)
    contact = pairs + pairs.T
    best = contact.max(1).clip(1e-12)
    share = contact / np.minimum.outer(best, best)
    bridges = minimum_spanning_tree(sparse.csr_array(-contact)).toarray() < 0
    needed = np.where(bridges | bridges.T, _BRIDGE_CONTACT, _FIRM_CONTACT)
    return np.where(share >= needed, contact, 0)


def _close_gaps(contact: np.ndarray, distance: np.ndarray, crossed: np.ndarray) -> None:
    """Few cells are caught in a fast transition, so join parts where the flow crosses over."""
    while True:
        part = connected_components(contact > 0)[1]
        gaps = np.where(crossed & (part != part[:, None]), distance, np.inf)
        if np.isinf(gaps.min()):
            return
        source, target = np.unravel_index(gaps.argmin(), gaps.shape)
        contact[source, target] = contact[target, source] = 1
