"""Leading principal components, by the randomised method of Halko et al. 2011.

It gives what scikit-learn's does. That one factors tall matrices between the products, which on
many cores takes far longer than the products themselves.
"""

from typing import Any

import numpy as np
from scipy import sparse

from veloflow.nearest import sample_cells

SAMPLE = 20_000
EXTRA_AXES = 10


def _decompose(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U, s and V with `tall` = U diag(s) V', from the small product of its columns."""
    tall = tall.astype(np.float64)
    squares, turn = (part[..., ::-1] for part in np.linalg.eigh(tall.T @ tall))
    sizes = np.sqrt(squares.clip(1e-12 * squares[0] + 1e-30))
    return (tall @ (turn / sizes)).astype(np.float32), sizes.astype(np.float32), turn


def leading_components(
    centred: np.ndarray, count: int, seed: int, rounds: int = 7
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit scores (cells x count), singular values, and unit axes (genes x count)."""
    count = min(count, min(centred.shape) - 1)
    shape = centred.shape[1], min(count + EXTRA_AXES, *centred.shape)
    axes = np.random.RandomState(seed).normal(size=shape).astype(np.float32)
    for _ in range(rounds + 1):
        span = _decompose(centred @ axes)[0]
        axes, sizes, turn = _decompose(centred.T @ span)
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(shape[1])])
    scores = span @ (turn * signs).astype(np.float32)
    return scores[:, :count], sizes[:count], (axes * signs)[:, :count]


def principal_components(values: Any, count: int, seed: int) -> np.ndarray:
    """Each row of a dense or sparse matrix, on axes that a sample of the rows gives."""
    sample = values[sample_cells(values.shape[0], SAMPLE, seed)]
    sample = sample.toarray() if sparse.issparse(sample) else sample
    mean = sample.mean(axis=0)
    sample -= mean
    axes = leading_components(sample, count, seed)[2]
    return values @ axes - mean @ axes  # type: ignore[no-any-return]
