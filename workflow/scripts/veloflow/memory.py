"""How much memory a data set needs, and whether there is as much."""

import os
from collections.abc import Sequence
from pathlib import Path

from veloflow.errors import InputError

# At the peak, the methods and scores hold dense layers, and preprocessing copies of the counts.
BASE_BYTES = 1e9
BYTES_PER_KEPT_VALUE = {
    "deepvelo_oriented": 14,
    "deepvelo": 29,
    "scvelo_steady_state": 40,
    "scvelo_stochastic": 82,
    "scvelo_dynamical": 320,  # It keeps every gene's working arrays until the last is fitted.
}
BYTES_PER_COUNT = 18


def needed_gb(kept_values: int, counts: int, methods: Sequence[str]) -> float:
    """From the cells times genes that preprocessing keeps, and the counts that are not 0."""
    per_value = max(BYTES_PER_KEPT_VALUE[method] for method in methods)
    return round((BASE_BYTES + max(per_value * kept_values, BYTES_PER_COUNT * counts)) / 1e9, 1)


def require(cells: int, needed: float, memory_gb: float | None) -> None:
    """`memory_gb` of 0 stands for this machine's memory, and None for no limit."""
    limit = _machine_gb() if memory_gb == 0 else memory_gb
    if limit is not None and needed > limit:
        raise InputError(
            f"{cells:,} cells need about {needed:g} GB of memory, and there are {limit:.3g} GB. "
            "Lower `preprocess.genes` or `preprocess.max_cells`, run deepvelo_oriented alone, or "
            "use a larger machine. To try all the same, raise `memory_gb`."
        )


def _machine_gb() -> float:
    """Physical memory, or the container's limit where that is lower."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdecimal():
        limits.append(int(limit))
    return min(limits) / 1e9
