"""Terminal states and cell types: states from named types, and names for found states."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from veloflow.errors import require_cell_types

_LATE_SHARE = 0.25
_LEAST_CELLS = 10


def latest_cells(
    types: pd.Series, pseudotime: np.ndarray, names: Sequence[str]
) -> dict[str, np.ndarray]:
    """For each named cell type, its last cells in pseudotime."""
    require_cell_types(names, types.unique(), "fates.terminal_states")
    states = {}
    for name in map(str, names):
        cells = np.flatnonzero(types == name)
        count = max(_LEAST_CELLS, round(_LATE_SHARE * len(cells)))
        states[name] = cells[np.argsort(pseudotime[cells], kind="stable")[-count:]]
    return states


def name_states(types: pd.Series, states: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Each after its commonest cell type; a second of one type gets a number."""
    named: dict[str, np.ndarray] = {}
    for cells in states:
        name = kind = str(types.iloc[cells].mode()[0])
        copy = 1
        while name in named or (copy > 1 and name in types.cat.categories):
            name = f"{kind} {(copy := copy + 1)}"
        named[name] = cells
    return dict(sorted(named.items()))
