"""Result tables that keep their columns when they are empty."""

from collections.abc import Mapping

import pandas as pd


def stack(parts: list[pd.DataFrame], columns: Mapping[str, object]) -> pd.DataFrame:
    """One table with these columns and types, also where there are no rows."""
    filled = [part for part in parts if len(part)] or [pd.DataFrame(columns=list(columns))]
    return pd.concat(filled, ignore_index=True)[list(columns)].astype(columns)
