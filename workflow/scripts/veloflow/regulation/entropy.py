"""TENET's transfer entropy: box kernels, counted as bit sets."""

from typing import Any

import numpy as np
from numba import get_num_threads, njit, prange, types
from numba.extending import intrinsic

_HALF_WIDTH = 0.5
# Sized so that one step's boxes and running products stay in the processor's cache.
_SOURCES_AT_ONCE = 256
_TARGETS_AT_ONCE = 512
# A step's ratio lies between 1 / cells and cells, so this many cannot overflow a product.
_STEPS_PER_LOGARITHM = 40


def transfer_entropy(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Sources x targets bits, from two matrices of cells x genes with the cells in order."""
    bits = np.empty((sources.shape[1], targets.shape[1]))
    block = min(_TARGETS_AT_ONCE, -(-targets.shape[1] // get_num_threads()))
    targets = np.ascontiguousarray(targets, np.float64)
    target_widths = _widths(targets)
    for first in range(0, len(bits), _SOURCES_AT_ONCE):
        rows = slice(first, first + _SOURCES_AT_ONCE)
        some = np.ascontiguousarray(sources[:, rows], np.float64)
        bits[rows] = _in_blocks(some, _widths(some), targets, target_widths, block).T
    return bits


def _widths(values: np.ndarray) -> np.ndarray:
    return _HALF_WIDTH * values[:-1].std(0, ddof=1)  # type: ignore[no-any-return]


@intrinsic
def _ones(typing_context: Any, word: Any) -> Any:
    """The processor's count of set bits, which numba does not offer."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@njit(cache=True, parallel=True)
def _in_blocks(
    x: np.ndarray, x_widths: np.ndarray, y: np.ndarray, y_widths: np.ndarray, block: int
) -> np.ndarray:
    bits = np.empty((y.shape[1], x.shape[1]))
    for number in prange(-(-y.shape[1] // block)):
        first, last = number * block, (number + 1) * block
        some = y[:, first:last].copy()
        _mean_log_ratio(x, x_widths, some, y_widths[first:last].copy(), bits[first:last])
    return bits


@njit(cache=True)
def _boxes(values: np.ndarray, step: int, widths: np.ndarray, boxes: np.ndarray) -> None:
    """Words x genes: a bit for each step whose value lies within the width of this step's."""
    boxes[:] = 0
    centre = values[step]
    for other in range(len(values)):
        word, row, bit = boxes[other // 64], values[other], np.uint64(1) << np.uint64(other % 64)
        for gene in range(len(widths)):
            word[gene] |= bit if abs(row[gene] - centre[gene]) <= widths[gene] else np.uint64(0)


@njit(cache=True, error_model="numpy")
def _mean_log_ratio(
    x: np.ndarray, x_widths: np.ndarray, y: np.ndarray, y_widths: np.ndarray, bits: np.ndarray
) -> None:
    """Every inner loop runs over genes, so that it compiles to vector instructions."""
    steps, sources, targets = len(x) - 1, x.shape[1], y.shape[1]
    words = -(-steps // 256) * 4
    source = np.empty((words, sources), np.uint64)
    past, future = np.empty((words, targets), np.uint64), np.empty((words, targets), np.uint64)
    with_past, with_both = np.empty(sources, np.int64), np.empty(sources, np.int64)
    product = np.ones((targets, sources))
    bits[:] = 0
    for step in range(steps):
        _boxes(x[:-1], step, x_widths, source)
        _boxes(y[:-1], step, y_widths, past)
        _boxes(y[1:], step, y_widths, future)
        for target in range(targets):
            with_past[:], with_both[:] = 0, 0
            in_past = in_both = 0
            for word in range(0, words, 4):
                p0, p1 = past[word, target], past[word + 1, target]
                p2, p3 = past[word + 2, target], past[word + 3, target]
                b0, b1 = p0 & future[word, target], p1 & future[word + 1, target]
                b2, b3 = p2 & future[word + 2, target], p3 & future[word + 3, target]
                in_past += _ones(p0) + _ones(p1) + _ones(p2) + _ones(p3)
                in_both += _ones(b0) + _ones(b1) + _ones(b2) + _ones(b3)
                for i in range(sources):
                    x0, x1 = source[word, i], source[word + 1, i]
                    x2, x3 = source[word + 2, i], source[word + 3, i]
                    with_past[i] += (
                        _ones(x0 & p0) + _ones(x1 & p1) + _ones(x2 & p2) + _ones(x3 & p3)
                    )
                    with_both[i] += (
                        _ones(x0 & b0) + _ones(x1 & b1) + _ones(x2 & b2) + _ones(x3 & b3)
                    )
            for i in range(sources):
                product[target, i] *= (with_both[i] * in_past) / (with_past[i] * in_both)
        if (step + 1) % _STEPS_PER_LOGARITHM == 0 or step + 1 == steps:
            for target in range(targets):
                for i in range(sources):
                    bits[target, i] += np.log2(product[target, i]) / steps
                    product[target, i] = 1
