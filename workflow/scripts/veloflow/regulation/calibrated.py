"""Transfer entropy into each target's new transcripts, tested against the factor shifted in time.

Neighbours in pseudotime are different cells, so the next cell is a poor stand-in for a cell's
future. Its own unspliced RNA is that future. All matrices are cells x genes, the cells in order.
"""

from collections.abc import Callable

import numpy as np
from scipy.fft import rfft
from scipy.special import ndtr

# How many earlier cells make up a gene's recent course, at three scales.
_WINDOWS = (8, 32, 128)
_DISORDER = 0.001
# A target's change is measured over this share of the trajectory on either side.
_CHANGE_SHARE = 0.1
# Any two genes that merely trend reach about this z across cells.
_SHARED_TREND = 2.0
_VALUES_AT_ONCE = 2**16


def weigh_links(
    factors: np.ndarray, spliced: np.ndarray, unspliced: np.ndarray, depths: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Factors x targets: Gaussian transfer entropy in bits, a signed z, and the drive.

    z squared adds two pieces of evidence, and has two degrees of freedom. Within a cell: does the
    factor's departure from its course predict the target's unspliced RNA, beyond what the target's
    spliced RNA, its course and the cell's depth predict? Across cells: does the factor's level in
    the cells just before?

    The drive is that evidence times how far the target is high, or rising, where the factor is. So
    a factor that only flickers with its targets, as in a stress response, drives little.
    """
    factors, spliced, unspliced = (_by_genes(_standard, x) for x in (factors, spliced, unspliced))
    depth = [column[:, None] for column in depths.T.astype(np.float32)]
    reach = int(_CHANGE_SHARE * len(spliced))

    def departure(values: np.ndarray, *known: np.ndarray) -> np.ndarray:
        return _residuals(values, [*depth, *known, *(_before(values, size) for size in _WINDOWS)])

    news = _by_genes(lambda u, s: departure(u, s, _before(s, _WINDOWS[1])), unspliced, spliced)
    correlation, within = shift_test(_by_genes(departure, factors), news)
    recent = _standard(_before(factors, _WINDOWS[0]))
    together, across = shift_test(recent, unspliced)
    change = _by_genes(lambda s: _before(s[::-1], reach)[::-1] - _before(s, reach), spliced)
    rising = recent.T @ change
    evidence = within + across - across.clip(-_SHARED_TREND, _SHARED_TREND)
    drive = evidence * (correlation + together + rising)
    bits = -np.log2((1 - correlation**2).clip(1e-7)) / 2
    return bits, np.copysign(np.hypot(within, across), within + across), drive


def shift_test(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Correlations of centred unit columns, and each over its spread under the null.

    The null turns x round by every possible number of cells, which keeps its values and its
    smoothness. By Parseval's theorem the variance over all turns is a product of power spectra.
    """
    cells = len(x)
    x_power, y_power = (np.abs(rfft(values, axis=0)) ** 2 for values in (x, y))
    x_power[1 : (cells + 1) // 2] *= 2
    over_turns = x_power.T @ y_power / cells**2
    # Turns miss the noise that comes of two genes being on in the same few cells.
    in_place = (x * x).T @ (y * y)
    correlation = x.T @ y
    return correlation, correlation / np.sqrt(np.maximum(over_turns, in_place).clip(1e-20))


def is_ordered(spliced: np.ndarray) -> bool:
    """Whether any gene follows the order. If none does, the order removes no shared trend."""
    spliced = _by_genes(_standard, spliced)
    products = _by_genes(lambda s: s * _before(s, _WINDOWS[0]), spliced)
    z = products.sum(0) / np.linalg.norm(products, axis=0).clip(1e-20)
    return bool(ndtr(-z.max()) * len(z) < _DISORDER)


def _by_genes(change: Callable[..., np.ndarray], *matrices: np.ndarray) -> np.ndarray:
    """Apply `change` to a few genes at a time, which then stay in the processor's cache."""
    changed = np.empty(matrices[0].shape, np.float32, order="F")
    width = max(1, _VALUES_AT_ONCE // len(changed))
    for first in range(0, matrices[0].shape[1], width):
        genes = np.s_[:, first : first + width]
        changed[genes] = change(*(np.asfortranarray(matrix[genes]) for matrix in matrices))
    return changed


def _standard(values: np.ndarray) -> np.ndarray:
    """Centred columns of length 1. What is only rounding error becomes 0."""
    centred = (values - values.mean(0, dtype=float).astype(values.dtype)).astype("f4", copy=False)
    lengths = np.sqrt(np.vecdot(centred.T, centred.T))
    return np.divide(centred, np.where(lengths > 1e-4, lengths, np.inf), out=centred)


def _before(values: np.ndarray, size: int) -> np.ndarray:
    """The mean over the `size` cells before each cell, or as many as there are."""
    totals = np.cumsum(values, axis=0) - values
    totals[size:] = totals[size:] - totals[:-size]
    return totals / np.arange(len(values), dtype=np.float32).clip(1, size)[:, None]


def _residuals(values: np.ndarray, predictors: list[np.ndarray]) -> np.ndarray:
    """Least squares by Gram-Schmidt, for all genes at once, each on its own predictors."""
    basis: list[np.ndarray] = []
    for columns in (*predictors, values):
        columns = _standard(columns)
        for axis in basis:
            columns = columns - axis * np.vecdot(axis.T, columns.T)
        basis.append(_standard(columns))
    return basis[-1]
