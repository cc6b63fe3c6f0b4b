"""Result tables that keep their columns when they are empty."""

from collections.abc import Mapping, Sequence

import pandas as pd


def stack(parts: list[pd.DataFrame], columns: Sequence[str] | Mapping[str, object]) -> pd.DataFrame:
    """One table with these columns and any given types, also where there are no rows."""
    filled = [part for part in parts if len(part)] or [pd.DataFrame(columns=list(columns))]
    table = pd.concat(filled, ignore_index=True)[list(columns)]
    return table.astype(columns) if isinstance(columns, Mapping) else table
