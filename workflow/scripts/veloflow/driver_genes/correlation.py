"""Pearson's correlation of every gene with a few traits, in one pass over sparse expression."""

import numpy as np
from scipy import sparse, special

_BLOCK_CELLS = 2048


def correlate(expression: sparse.csr_matrix, cells: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """Genes x traits over the rows `cells`, for which `traits` has a row each. NaN if constant."""
    centred = traits - traits.mean(axis=0)
    weights = np.column_stack([centred, np.ones(len(cells))])
    sums = np.zeros((expression.shape[1], weights.shape[1]))
    squares = np.zeros(expression.shape[1])
    for start in range(0, len(cells), _BLOCK_CELLS):
        rows = slice(start, start + _BLOCK_CELLS)
        block = sparse.csr_matrix(expression[cells[rows]])
        block.data = block.data.astype(np.float64)
        sums += block.T @ weights[rows]
        block.data **= 2
        squares += block.T @ weights[rows, -1]
    spread = squares - sums[:, -1] ** 2 / len(cells)
    # What is left of a constant gene's spread is rounding.
    spread[spread <= 1e-12 * squares] = 0
    scale = np.sqrt(np.outer(spread, (centred**2).sum(axis=0)))
    unknown = np.full_like(scale, np.nan)
    return np.divide(sums[:, :-1], scale, out=unknown, where=scale > 0).clip(-1, 1)


def p_values(correlation: np.ndarray, cells: int) -> np.ndarray:
    """Two-sided, by Fisher's transformation as in CellRank."""
    score = np.arctanh(np.abs(correlation).clip(max=1 - 1e-15)) * np.sqrt(cells - 3)
    return np.asarray(2 * special.ndtr(-score))
