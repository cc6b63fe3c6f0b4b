"""Compiled loops over each cell's neighbours, which need no cells x neighbours x genes array."""

import numba
import numpy as np
from scipy import sparse

from veloflow.nearest import edge_matrix

CHUNKS = 64


def local_order(near: np.ndarray) -> np.ndarray:
    """Cells in an order that keeps their neighbours' rows in the processor's cache."""
    return sparse.csgraph.reverse_cuthill_mckee(edge_matrix(near), symmetric_mode=True).copy()  # type: ignore[no-any-return]


@numba.njit(parallel=True, fastmath=True, cache=True)
def _step_cosines(
    points: np.ndarray,
    vectors: np.ndarray,
    columns: np.ndarray,
    near: np.ndarray,
    order: np.ndarray,
    centre: bool,
    roots: bool,
) -> np.ndarray:
    cosines = np.zeros(near.shape, np.float32)
    for position in numba.prange(len(order)):
        cell = order[position]
        vector, here = vectors[cell][columns], points[cell]
        if roots:
            vector = np.copysign(np.sqrt(np.abs(vector)), vector)
        if centre:
            vector -= vector.mean()
        length = np.sqrt((vector * vector).sum())
        for slot in range(near.shape[1]):
            there = points[near[cell, slot]]
            along, squares, total = np.float32(0), np.float32(0), np.float32(0)
            for gene in range(len(vector)):
                step = there[gene] - here[gene]
                if roots:
                    step = np.copysign(np.sqrt(abs(step)), step)
                along += step * vector[gene]
                squares += step * step
                total += step
            if centre:
                squares -= total * total / np.float32(len(vector))
            if squares > 0 and length > 0:
                cosines[cell, slot] = along / (np.sqrt(squares) * length)
    return cosines


def step_cosines(
    points: np.ndarray,
    vectors: np.ndarray,
    near: np.ndarray,
    columns: np.ndarray,
    *,
    centre: bool = False,
    roots: bool = False,
) -> np.ndarray:
    """Per edge, the cosine of a cell's vector and the step to its neighbour, on masked columns.

    With `centre` it is their correlation, as in scVelo's velocity graph. With `roots`, each entry
    of both is first replaced by its signed square root.
    """
    chosen = np.flatnonzero(columns)
    compact = points.astype(np.float32, copy=False).take(chosen, axis=1)
    vectors = np.ascontiguousarray(vectors, np.float32)
    cosines = _step_cosines(compact, vectors, chosen, near, local_order(near), centre, roots)
    return cosines.clip(-1, 1)  # type: ignore[no-any-return]


@numba.njit(parallel=True, fastmath=True, cache=True)
def _continuity(
    spliced: np.ndarray,
    velocity: np.ndarray,
    near: np.ndarray,
    ahead: np.ndarray,
    order: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    cells, genes = spliced.shape
    per_cell, per_gene = np.empty(cells, np.float32), np.zeros((CHUNKS, genes))
    for chunk in numba.prange(CHUNKS):
        expected = np.empty(genes, np.float32)
        for cell in order[chunk * cells // CHUNKS : (chunk + 1) * cells // CHUNKS]:
            here, others = spliced[cell], near[cell][ahead[cell]]
            if not len(others):
                others = np.full(1, cell, near.dtype)
            expected[:] = 0
            for other in others:
                there = spliced[other]
                for gene in range(genes):
                    expected[gene] += there[gene]
            share, total = np.float32(1 / len(others)), np.float32(0)
            for gene in range(genes):
                miss = abs(here[gene] + velocity[cell, gene] - share * expected[gene])
                relative = min(miss / max(here[gene], np.float32(1e-6)), np.float32(20))
                score = np.float32(2) / (np.float32(1) + np.exp(relative + relative))  # 1 - tanh
                per_gene[chunk, gene] += score
                total += score
            per_cell[cell] = total / genes
    return per_cell, per_gene.sum(axis=0) / cells


def continuity(
    spliced: np.ndarray, velocity: np.ndarray, near: np.ndarray, ahead: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Per cell and per gene, how near s + v comes to the mean of the neighbours ahead.

    Equations 15 to 17 of Cui et al. Where s is 0, any miss scores 0.
    """
    return _continuity(spliced, velocity, near, ahead, local_order(near))  # type: ignore[no-any-return]


@numba.njit(parallel=True, fastmath=True, cache=True)
def _masked_correlation(velocity: np.ndarray, counts: np.ndarray) -> np.ndarray:
    cells, genes = counts.shape
    sums = np.zeros((CHUNKS, 6, genes))
    for chunk in numba.prange(CHUNKS):
        n, v, x, vv, xx, vx = [sums[chunk, row] for row in range(6)]
        for cell in range(chunk * cells // CHUNKS, (chunk + 1) * cells // CHUNKS):
            for gene in range(genes):
                count = np.float64(counts[cell, gene])
                seen = np.float64(count > 0)
                speed = seen * velocity[cell, gene]
                n[gene] += seen
                v[gene] += speed
                x[gene] += count
                vv[gene] += speed * speed
                xx[gene] += count * count
                vx[gene] += speed * count
    n, v, x, vv, xx, vx = sums.sum(axis=0)
    n = np.maximum(n, 1)
    spreads = np.maximum(vv - v * v / n, 1e-9) * np.maximum(xx - x * x / n, 1e-9)
    return (vx - v * x / n) / np.sqrt(spreads)  # type: ignore[no-any-return]


def correlation(
    velocity: np.ndarray, spliced: np.ndarray, unspliced: np.ndarray, spliced_weight: float
) -> np.ndarray:
    """Per gene, (corr(v, u) - k corr(v, s)) / (1 + k), each over the cells with counts."""
    with_u, with_s = (_masked_correlation(velocity, counts) for counts in (unspliced, spliced))
    return (with_u - spliced_weight * with_s) / (1 + spliced_weight)  # type: ignore[no-any-return]
