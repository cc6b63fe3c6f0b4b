"""Which layers hold the counts, and whether they still are counts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from veloflow.errors import InputError

NAMINGS = [("spliced", "unspliced"), ("mature", "nascent")]
CELLS_TO_LOOK_AT = 200
VALUES_PER_BLOCK = 2**24


def find_layers(names: Iterable[str], source: object) -> dict[str, str]:
    """For spliced, unspliced and ambiguous (or mature, nascent and ambiguous): the layer's name."""
    names = list(names)
    by_key = {name.strip().casefold(): name for name in names} | {name: name for name in names}
    for pair in NAMINGS:
        if all(key in by_key for key in pair):
            return {key: by_key[key] for key in (*pair, "ambiguous") if key in by_key}
    raise InputError(
        f"{source} needs the layers 'spliced' and 'unspliced' (or 'mature' and 'nascent'). "
        f"Found: {', '.join(map(repr, names)) or 'none'}. Rename them, or count the reads anew "
        "by listing the FASTQ or BAM files in a sample sheet."
    )


def as_counts(matrix: Any) -> sparse.csr_matrix:
    """CSR in float32 with sorted indices and no stored zeros, sharing memory where it can."""
    counts = sparse.csr_matrix(matrix, dtype=np.float32)
    if not counts.has_canonical_format or np.count_nonzero(counts.data) < counts.nnz:
        counts = counts.copy()  # The arrays may be the caller's.
        counts.sum_duplicates()
        counts.eliminate_zeros()
    return counts


def check_values(counts: sparse.csr_matrix, name: str, source: object) -> None:
    """Refuse what cannot be counts. Counts that were normalised for cell size pass."""
    if not counts.nnz:
        return
    if not np.isfinite(counts.data.min() + counts.data.max()):
        fault = "holds NaN or infinite values"
    elif counts.data.min() < 0:
        fault = "holds negative values, as after scaling or regression"
    elif _is_logged(counts[:CELLS_TO_LOOK_AT]):
        fault = "holds logarithms"
    else:
        return
    raise InputError(f"{source}: the layer {name!r} {fault}. Give a file with the raw counts.")


def check_signal(spliced: sparse.csr_matrix, unspliced: sparse.csr_matrix, source: object) -> None:
    for name, counts in (("spliced", spliced), ("unspliced", unspliced)):
        if not counts.nnz:
            raise InputError(
                f"{source}: the layer {name!r} is all zeros, so there is no velocity to find. "
                "Count against an annotation with introns; probe assays cannot be used."
            )
    if np.array_equal(spliced.indices, unspliced.indices) and np.array_equal(
        spliced.data, unspliced.data
    ):
        raise InputError(
            f"{source}: the spliced and unspliced layers are identical. Export each on its own."
        )


def _is_logged(counts: sparse.csr_matrix) -> bool:
    """Whether undoing a logarithm brings back whole multiples, or cells of one size."""
    values = counts.data.astype(np.float64)
    if not len(values) or values.max() > 30 or np.all(values == np.round(values)):
        return False
    cells = [cell for cell in np.split(values, counts.indptr[1:-1]) if len(cell)]
    as_given = _share_of_multiples(cells)
    for base in (np.e, 2, 10):
        undone = [base**cell - 1 for cell in cells]
        one_size = _of_one_size(undone) and not _of_one_size(cells)
        if one_size or _share_of_multiples(undone) > max(0.5, as_given + 0.25):
            return True
    return False


def _of_one_size(cells: list[np.ndarray]) -> bool:
    sizes = np.array([cell.sum() for cell in cells])
    return bool(len(sizes) >= 10 and sizes.std() < 1e-3 * sizes.mean())


def _share_of_multiples(cells: list[np.ndarray]) -> float:
    """A cell's commonest value stands for one molecule, however the cell was normalised."""
    ratios = []
    for cell in cells:
        values, times = np.unique(cell, return_counts=True)
        unit = values[times.argmax()]
        ratios.append(cell[cell > 1.1 * unit] / unit)
    pooled = np.concatenate(ratios)
    return float(np.mean(np.abs(pooled - pooled.round()) < 0.01)) if len(pooled) >= 20 else 0.0
